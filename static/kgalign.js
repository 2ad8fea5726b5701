// What every page shares. Behaviour hangs on data attributes, because the content security policy allows no inline script.
"use strict";

const kgalign = {
  showError(text) {
    const toast = document.getElementById("request-error");
    toast.querySelector("[data-text]").textContent = text;
    toast.hidden = false;
  },

  clearError() {
    document.getElementById("request-error").hidden = true;
  },

  // A plain-text refusal is the server's own explanation. Anything else may be a whole page, from us or a proxy.
  explain(status, contentType, body) {
    if (!status) return "The server could not be reached.";
    if (contentType?.startsWith("text/plain") && body) return body.slice(0, 400);
    if (status === 403) return "That was refused. Your role does not allow it, or you need to sign in again.";
    if (status === 404) return "That no longer exists.";
    return `The server answered with an error (${status}).`;
  },
};

(() => {
  const root = document.documentElement;
  const on = (type, selector, handle) =>
    document.addEventListener(type, (event) => {
      const element = event.target.closest?.(selector);
      if (element) handle(element, event);
    });

  if (localStorage.theme) root.dataset.theme = localStorage.theme;
  on("click", "[data-theme-switch]", () => {
    const current = root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    localStorage.theme = root.dataset.theme = current === "dark" ? "light" : "dark";
  });

  // htmx swaps nothing on a 4xx or 5xx, so without this a failure looks as if nothing had happened.
  let failed = null;
  document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful } }) => {
    if (successful && elt === failed) kgalign.clearError();
    if (xhr.status < 400 || successful) return;
    failed = elt;
    kgalign.showError(kgalign.explain(xhr.status, xhr.getResponseHeader("Content-Type"), xhr.responseText));
  });
  for (const type of ["htmx:sendError", "htmx:timeout"]) {
    document.addEventListener(type, ({ detail }) => {
      failed = detail.elt;
      kgalign.showError(kgalign.explain(0));
    });
  }

  on("click", "[data-dismiss]", (button) => (document.getElementById(button.dataset.dismiss).hidden = true));
  on("click", "[data-open]", (button) => document.getElementById(button.dataset.open).showModal());
  on("click", "[data-close]", (button) => button.closest("dialog").close());
  on("change", "[data-autosubmit]", (control) => (control.form ?? control).requestSubmit());

  on("change", "[data-check-all]", (all) => {
    for (const box of all.form.elements) if (box.name === all.dataset.checkAll) box.checked = all.checked;
  });

  on("click", "[data-copy]", async (button) => {
    const source = document.getElementById(button.dataset.copy);
    if (source.select) source.select();
    else getSelection().selectAllChildren(source);
    // Browsers offer the clipboard only over HTTPS or on loopback. Elsewhere the text is left selected.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(source.value ?? source.textContent);
    button.textContent = "Copied";
  });

  on("submit", "form", (form, event) => {
    const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
    if (form.matches("[aria-busy=true]") || (question && !confirm(question))) event.preventDefault();
    else if (form.matches("[data-busy]")) form.setAttribute("aria-busy", "true");
  });
  addEventListener("pageshow", () => {
    for (const form of document.querySelectorAll("form[data-busy]")) form.removeAttribute("aria-busy");
  });
})();
