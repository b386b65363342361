document.querySelector(".db-ways")?.addEventListener("change", ({ target }) => {
  for (const way of document.querySelectorAll("[data-way]")) way.hidden = way.dataset.way !== target.value;
});
