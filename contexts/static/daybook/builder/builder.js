// htmx swaps nothing in when a request fails, so the page would go on showing a change that wasn't saved.
for (const kind of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(kind, ({ detail }) => {
    if (detail.xhr.getResponseHeader("HX-Redirect")) return;
    const notice = document.getElementById("builder-failure");
    const reply = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
    notice.querySelector("[data-reason]").textContent = reply.querySelector("main [role=alert]")?.textContent ?? "";
    notice.querySelector("[data-unsent]").hidden = detail.requestConfig.verb !== "post";
    notice.querySelector("a").href = location.href;
    notice.hidden = false;
  });
}
