// Unfold's sidebar toggle, account menu, theme switch and filter button answer only to a mouse.
for (const control of document.querySelectorAll(":is(span, div, a:not([href]))[x-on\\:click]")) {
  if (control.querySelector("a, button, input") || !control.textContent.trim()) continue;
  control.role = "button";
  control.tabIndex = 0;
  if (control.getAttribute("x-on:click").startsWith("sidebar")) {
    control.ariaLabel = document.currentScript.dataset.sidebarLabel;
  }
  control.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    control.click();
  });
}

// The filters open over the list but come after it, so Tab would first pass every row behind them.
const filters = document.querySelector("#changelist-filter");
const opener = document.querySelector("[x-on\\:click='filterOpen = true']");
if (filters && opener) {
  filters.tabIndex = -1;
  new ResizeObserver(() => filters.offsetWidth && document.activeElement === opener && filters.focus()).observe(filters);
  filters.addEventListener("keydown", ({ key }) => key === "Escape" && opener.focus());
}
