// A section stays as it was left, but the one that holds this page is always open.
for (const section of document.querySelectorAll("[data-section]")) {
  const key = `sidebar-${section.dataset.section}`;
  const remembered = localStorage.getItem(key);
  if (remembered && !section.querySelector(".active")) section.open = remembered === "open";
  section.querySelector("summary").addEventListener("click", () => {
    localStorage.setItem(key, section.open ? "closed" : "open");
  });
}
