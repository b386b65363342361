// The second click of a double click lands on whatever has moved under the pointer, such as the next row's button.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.type === "submit" && button.form?.elements.ticket) event.preventDefault();
}, true);

// A page that comes back from the browser's cache after its form was sent shows what is no longer so.
{
  let wasSent = false;
  document.addEventListener("submit", (event) => (wasSent ||= Boolean(event.target.elements.ticket)));
  window.addEventListener("pageshow", (event) => event.persisted && wasSent && location.reload());
}
