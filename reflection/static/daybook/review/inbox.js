{
  const inbox = document.getElementById("inbox");
  const all = document.getElementById("choose-all");
  const boxes = [...inbox.querySelectorAll("[name=chosen]")];

  const refresh = (event) => {
    if (event?.target === all) for (const box of boxes) box.checked = all.checked;
    const chosen = boxes.filter((box) => box.checked).length;
    all.checked = chosen === boxes.length;
    for (const button of inbox.querySelectorAll("[name=bulk]")) button.disabled = !chosen;
  };

  if (all) {
    inbox.addEventListener("change", refresh);
    refresh();
  }
}
