// The audit's keys. A held key does not repeat, since each press is a verdict on another link.
"use strict";

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
  const key = event.key === "Enter" ? event.key : event.key.toLowerCase();
  [...document.querySelectorAll("#audit [data-shortcut]")].find((button) => button.dataset.shortcut === key)?.click();
});
