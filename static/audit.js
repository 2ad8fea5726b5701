// The audit's keys. Each press is a verdict on another link, so a held key or a double click must give only one.
"use strict";

(() => {
  const GLANCE = 250; // nobody has read a link in fewer milliseconds, so such a press was meant for the one before
  let shownAt = -Infinity;

  document.addEventListener("htmx:afterSwap", () => (shownAt = performance.now()));
  document.addEventListener("htmx:confirm", (event) => {
    const twice = event.detail.triggeringEvent?.detail > 1 || performance.now() - shownAt < GLANCE;
    if (twice && event.target.matches("#audit [data-shortcut]")) event.preventDefault();
  });

  document.addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || localStorage.noKeys) return;
    if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
    const key = event.key === "Enter" ? event.key : event.key.toLowerCase();
    [...document.querySelectorAll("#audit [data-shortcut]")].find((button) => button.dataset.shortcut === key)?.click();
  });
})();
