// Select2 hides the labelled element, and with jQuery 3.6 or later it fails to focus its own search box.
django.jQuery(($) => {
  for (const select of document.querySelectorAll("select.admin-autocomplete")) {
    const picker = $(select).data("select2");
    const label = select.labels[0];
    if (!picker || !label) continue;
    label.id ||= `${select.id}_label`;
    const box = (select.multiple ? picker.$container : picker.$dropdown).find(".select2-search__field");
    box.attr("aria-labelledby", label.id);
    picker.$selection.attr("aria-labelledby", (_index, shown) => `${label.id} ${shown ?? ""}`.trim());
    $(select).on("select2:open", () => box[0].focus());
    // Select2 can miss text that comes without a key, as pasted text does. It also drops jQuery's listeners here.
    box[0].addEventListener("input", () => picker.trigger("query", { term: box.val() }));
    // Select2 tells only jQuery of a change.
    $(select).on("change", () => select.dispatchEvent(new Event("input", { bubbles: true })));
    label.addEventListener("click", (event) => {
      event.preventDefault();
      $(select).select2("open");
    });
  }
});
