// Keeps what was typed into a form for as long as the tab lives, and warns before leaving it unsaved.
// A draft is kept with its ticket, so the server compares it with the values that it started from. That is why forms
// turn off the browser's own restoring, which would put old text beside a new ticket.
{
  const { user, restoredText, discardText } = document.currentScript.dataset;
  const PREFIX = "daybook-draft ";
  const here = () => location.pathname + location.search;
  const drafts = () =>
    Object.keys(sessionStorage)
      .filter((key) => key.startsWith(PREFIX))
      .map((key) => [key, JSON.parse(sessionStorage.getItem(key))]);
  const tickets = () => [...document.querySelectorAll("[data-draft]")];
  const started = new WeakMap(); // For each ticket, the values with which its form came from the server.
  let leaving = null; // The ticket whose form is being sent, or whose draft is being discarded.

  const controls = (ticket) => [...ticket.form.elements].filter(({ name }) => ticket.dataset.fields.split(" ").includes(name));
  const isBox = ({ type }) => type === "checkbox" || type === "radio";
  const isText = (control) => !isBox(control) && !control.options;

  function keyOf(ticket) {
    const about = [...ticket.form.querySelectorAll("[type=hidden]")].filter(({ name }) => !/^(ticket|csrf)/.test(name));
    return PREFIX + [ticket.form.getAttribute("action") ?? here(), ticket.dataset.fields, ...about.map(({ value }) => value)].join(" ");
  }

  function valuesOf(ticket) {
    const data = new FormData(ticket.form);
    return Object.fromEntries(ticket.dataset.fields.split(" ").map((name) => [name, data.getAll(name)]));
  }

  const isUnsaved = (ticket) => "unsaved" in ticket.dataset || JSON.stringify(valuesOf(ticket)) !== started.get(ticket);

  function keep(ticket) {
    if (!isUnsaved(ticket)) return sessionStorage.removeItem(keyOf(ticket));
    const typed = controls(ticket).filter((control) => isText(control) && control.value);
    const labels = typed.map((control) => [control.name, control.labels[0]?.textContent.replace("*", "").trim() ?? control.ariaLabel]);
    const { draft: name, draftTicket = ticket.value } = ticket.dataset;
    const draft = { user, page: here(), name, ticket: draftTicket, values: valuesOf(ticket), labels };
    try {
      sessionStorage.setItem(keyOf(ticket), JSON.stringify(draft));
    } catch {
      sessionStorage.removeItem(keyOf(ticket)); // The storage is full, and an older draft would pass for this one.
    }
  }

  function restore(ticket, draft) {
    for (const control of controls(ticket)) {
      const values = draft.values[control.name];
      if (control.matches(".admin-autocomplete")) addOptions(control, values);
      if (isBox(control)) control.checked = values.includes(control.value);
      else if (isText(control)) control.value = values[0] ?? "";
      else if (control.multiple) for (const option of control.options) option.selected = values.includes(option.value);
      else if ([...control.options].some(({ value }) => value === values[0])) control.value = values[0];
    }
    if (!isUnsaved(ticket)) return sessionStorage.removeItem(keyOf(ticket));
    ticket.value = draft.ticket;
    Object.assign(ticket.dataset, { draft: draft.name, unsaved: "" });
    const notice = element("p", "db-notice db-row db-spread db-draft", restoredText);
    const discard = element("button", "db-button db-small", discardText);
    notice.role = "status";
    discard.type = "button";
    discard.addEventListener("click", () => {
      sessionStorage.removeItem(keyOf(ticket));
      leaving = ticket;
      location.reload();
    });
    notice.append(discard);
    ticket.form.prepend(notice);
  }

  // A picker comes with only the options that are chosen. Select2 starts after this script, and shows what it finds.
  function addOptions(select, values) {
    const present = [...select.options].map(({ value }) => value);
    select.append(...values.filter((value) => !present.includes(value)).map((value) => new Option(value, value)));
  }

  function element(tag, className, textContent) {
    return Object.assign(document.createElement(tag), { className, textContent });
  }

  function start() {
    for (const ticket of tickets().filter((ticket) => !started.has(ticket))) {
      started.set(ticket, JSON.stringify(valuesOf(ticket)));
      const draft = JSON.parse(sessionStorage.getItem(keyOf(ticket)));
      if ("unsaved" in ticket.dataset) keep(ticket);
      else if (draft) restore(ticket, draft);
    }
  }

  function showDraftsOfMissingForms(section) {
    for (const [, draft] of drafts().filter(([, { page }]) => page === here())) {
      for (const [name, label] of draft.labels) {
        section.append(element("p", "db-muted", label), element("pre", "db-code", draft.values[name][0]));
        section.hidden = false;
      }
    }
  }

  const saved = document.cookie.match(/(?:^|; )daybook_saved=([^;]+)/)?.[1];
  if (saved) document.cookie = "daybook_saved=; path=/; max-age=0";
  for (const [key, draft] of drafts()) if (draft.user !== user || draft.name === saved) sessionStorage.removeItem(key);
  start();
  const typed = document.querySelector("#typed[hidden]");
  if (typed) showDraftsOfMissingForms(typed);

  document.addEventListener("htmx:afterSettle", start);
  for (const kind of ["input", "change"]) {
    document.addEventListener(kind, ({ target }) => {
      const ticket = target.form?.querySelector("[data-draft]");
      leaving = null;
      if (ticket) keep(ticket);
    });
  }
  document.addEventListener("submit", ({ target }) => {
    leaving = target.querySelector("[data-draft]");
    if (target.matches("[action$='/logout/']")) for (const [key] of drafts()) sessionStorage.removeItem(key);
  });
  window.addEventListener("beforeunload", (event) => {
    if (tickets().some((ticket) => ticket !== leaving && isUnsaved(ticket) && controls(ticket).some(isText))) event.preventDefault();
  });
}
