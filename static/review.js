// The review screen. The server draws each case; this fetches the next one ahead, and shows it only once a save is safe.
"use strict";

(() => {
  const $ = (selector, within = document) => within.querySelector(selector);
  const bench = $("#workbench");
  const { base, filters, csrf } = bench.dataset;
  const TIMEOUT = 20_000;
  const GLANCE = 250; // nobody has read a case in fewer milliseconds, so such a key was meant for the one before
  const RENEWAL = 90_000; // well within a lease

  let ahead = null; // {query, drawn}: the next case, asked for already
  let shownAt = -Infinity;
  let running = Promise.resolve();
  let saving = false;

  const current = () => $("#stage > .case");
  const chosen = () => $("[data-act=choose][aria-pressed=true]", current());
  const mustPick = () => "mustPick" in current().dataset;
  const join = (...parts) => parts.filter(Boolean).join("&");

  // Talking to the server

  class Failure extends Error {
    constructor(message, status = 0, body = {}) {
      super(message);
      Object.assign(this, { status, body });
    }
  }

  async function request(path, options = {}) {
    let response, text;
    try {
      response = await fetch(base + path, { ...options, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT) });
      text = await response.text();
    } catch {
      throw new Failure(kgalign.explain(0));
    }
    if (response.type === "opaqueredirect") throw new Failure("You have been signed out. Reload the page to sign in.");
    if (response.ok) return text;
    const type = response.headers.get("Content-Type");
    const body = type === "application/json" ? JSON.parse(text) : {};
    throw new Failure(body.error ?? kgalign.explain(response.status, type, text), response.status, body);
  }

  async function save(path, fields = {}) {
    const options = { method: "POST", headers: { "X-CSRFToken": csrf }, body: new URLSearchParams(fields) };
    saving = true;
    try {
      const outcome = JSON.parse(await request(`${path}?${filters}`, options));
      $("#left").textContent = outcome.left;
      $("#unit").textContent = outcome.unit;
      Object.assign($("#news"), { textContent: outcome.news, hidden: !outcome.news });
      Object.assign($("#undo"), { disabled: !outcome.undo }).dataset.decision = outcome.undo;
      return outcome;
    } catch (failure) {
      const unsure = failure.status === 0 || failure.status >= 500;
      failure.message = `Not saved. ${failure.message}${unsure ? " Try again: it will not be recorded twice." : ""}`;
      throw failure;
    } finally {
      saving = false;
    }
  }

  async function draw(query) {
    const template = document.createElement("template");
    template.innerHTML = await request(`case/?${query}`);
    return $(".case", template.content);
  }

  // One thing at a time, in the order asked: "5" and then Enter confirms the fifth, however slowly it loads.
  function inTurn(action) {
    running = running.then(async () => {
      bench.setAttribute("aria-busy", "true");
      $("#trouble").hidden = true;
      try {
        await action();
      } catch (failure) {
        complain(failure);
      }
      bench.removeAttribute("aria-busy");
    });
  }

  function complain(failure) {
    closeDialogs();
    $("#said").textContent = "";
    Object.assign($("#trouble"), { textContent: failure.message, hidden: false });
    if (!(failure instanceof Failure)) reportError(failure);
  }

  // Showing cases

  function show(drawn, record = "pushState") {
    const same = drawn.dataset.case === current().dataset.case;
    $("#stage").replaceChildren(drawn);
    if (!same) shownAt = performance.now();
    arrive(same ? "replaceState" : record);
  }

  function arrive(record) {
    const { case: number, next } = current().dataset;
    const query = join(filters, number && `case=${number}`);
    history[record](null, "", query ? `?${query}` : base);
    if (!$("dialog[open]")) current().focus({ preventScroll: true });
    if (next && ahead?.query !== next) lookAhead();
  }

  function lookAhead() {
    const query = current().dataset.next;
    ahead = { query, drawn: draw(query).catch(() => null) };
  }

  // The case in hand is good unless the decision moved it, or linked one of the neighbours that it shows.
  async function advance(touched) {
    const { next, case: decided } = current().dataset;
    const drawn = ahead?.query === next ? await ahead.drawn : null;
    const stale =
      !drawn?.dataset.case ||
      touched.includes(Number(drawn.dataset.case)) ||
      drawn.dataset.neighbours.split(" ").includes(decided);
    ahead = null;
    show(stale ? await draw(next) : drawn);
  }

  async function redraw({ choose = mustPick() ? "" : chosen()?.dataset.target, expand = "expanded" in current().dataset } = {}) {
    const { case: number, order } = current().dataset;
    show(await draw(join(filters, `case=${number}&order=${order}`, choose && `choose=${choose}`, expand && "expand=on")));
  }

  async function choose(target) {
    const button = $(`thead [data-act=choose][data-target="${target}"]`, current());
    if (!button) return redraw({ choose: target });
    delete current().dataset.mustPick;
    for (const element of current().querySelectorAll(".comparison [data-target]")) {
      const isChosen = element.dataset.target === target;
      if (element.matches("button")) element.setAttribute("aria-pressed", isChosen);
      else element.classList.toggle("chosen", isChosen);
    }
    for (const place of current().querySelectorAll("[data-chosen-place]")) place.textContent = button.dataset.key;
    current().focus({ preventScroll: true });
  }

  function step(by) {
    const options = [...current().querySelectorAll("[data-act=choose]:enabled")];
    options.sort((a, b) => a.dataset.place - b.dataset.place);
    const beside = options[options.indexOf(chosen()) + by];
    return beside && choose(beside.dataset.target);
  }

  // Deciding

  function say(verb, ...names) {
    const isolated = names.filter(Boolean).map((name) => `\u2068${name}\u2069`);
    $("#said").textContent = `${verb} ${isolated.join(" → ")}`;
  }

  async function decide(kind, verb, { paired = false, ...fields } = {}) {
    const option = paired ? chosen() : null;
    if (paired && !option) return;
    const target = option?.dataset.target ?? "";
    let outcome;
    try {
      outcome = await save("decide/", { screen: current().dataset.screen, kind, target, ...fields });
    } catch (failure) {
      if (failure.body.taken) return askToTake(failure.body.taken, option.title);
      if (failure.status === 409) await redraw().catch(() => null);
      throw failure;
    }
    say(outcome.opinion ? `${verb}, pending a second curator:` : `${verb}:`, $("#case-name").title, option?.title);
    if (outcome.finished) return advance(outcome.touched);
    ahead = null;
    return redraw(paired ? { choose: "" } : {});
  }

  function confirmChosen() {
    if (!mustPick()) return decide("confirmed", "Confirmed", { paired: true });
    throw new Failure("Not confirmed: this candidate is unlikely or taken. To confirm it all the same, pick it first by its number or its name.");
  }

  function askToTake(taken, target) {
    const dialog = $("#taken");
    for (const field of dialog.querySelectorAll("[data-field]")) field.textContent = { ...taken, target }[field.dataset.field];
    $("a", dialog).href = `?case=${taken.case ?? ""}`;
    $("[data-act=take]", dialog).dataset.decision = taken.decision;
    dialog.showModal();
  }

  async function undo(decision) {
    if (!decision) return;
    const outcome = await save(`undo/${decision}/`);
    ahead = null;
    show(await draw(join(filters, `case=${outcome.case ?? ""}`)));
    say("Undone:", $("#case-name")?.title);
  }

  // Dialogs

  function closeDialogs() {
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  }

  function openPanel(html) {
    const panel = $("#panel");
    panel.innerHTML = html;
    if (!panel.open) panel.showModal();
    ($("[autofocus]", panel) ?? $("[data-close]", panel)).focus();
  }

  let searching = Promise.resolve();
  function search() {
    const text = $("#search-text").value;
    const typedOn = () => text !== $("#search-text").value;
    searching = new Promise((resolve) => setTimeout(resolve, 100))
      .then(() => (typedOn() ? "" : request(`search/?${new URLSearchParams({ text })}`)))
      .then((html) => typedOn() || ($("#hits").innerHTML = html))
      .catch((failure) => ($("#hits").textContent = failure.message));
  }

  function openSearch() {
    $("#search-text").value = $("#hits").textContent = "";
    $("#search").showModal();
  }

  $("#search-text").addEventListener("input", search);
  $("#search").addEventListener("keydown", async (event) => {
    if (event.isComposing) return;
    const stops = [$("#search-text"), ...document.querySelectorAll("#hits button")];
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) stops[stops.indexOf(event.target) + by]?.focus();
    else if (event.key === "Escape") closeDialogs(); // a search field would only clear itself
    else if (event.key === "Enter" && event.target === stops[0]) searching.then(() => $("#search[open] #hits button")?.click());
    else return;
    event.preventDefault();
  });

  // Buttons and keys

  const ACTIONS = {
    confirm: confirmChosen,
    reject: () => decide("rejected", "Rejected", { paired: true }),
    none: () => decide("no counterpart", "No counterpart"),
    skip: () => decide("skipped", "Skipped"),
    take: (button) => decide("confirmed", "Confirmed", { paired: true, take_from: button.dataset.decision }),
    undo: (button) => undo(button.dataset.decision),
    choose: (button) => choose(button.dataset.target),
    found: (button) => choose(button.dataset.target),
    expand: () => redraw({ expand: !("expanded" in current().dataset) }),
    next: async () => show(await draw(join(current().dataset.next, "browse=on"))),
    picture: async () => openPanel(await request(`picture/?case=${current().dataset.case}&choose=${chosen().dataset.target}`)),
    round: async (button) => openPanel(await request(`rounds/${button.dataset.round}/`)),
    rounds: (button) => ACTIONS.round(button),
    history: () => openPanel($("[data-history]", current()).innerHTML),
    search: openSearch,
    help: () => $("#help").showModal(),
  };
  const DECISIONS = ["confirm", "reject", "none", "skip", "take"];
  const KEYS = {
    Enter: "confirm", x: "reject", n: "none", s: "skip", u: "undo", e: "expand", j: "next",
    g: "picture", v: "rounds", h: "history", "/": "search", "?": "help",
  };

  function act(button) {
    const name = button.dataset.act;
    if (DECISIONS.includes(name) && (saving || performance.now() - shownAt < GLANCE)) return;
    if (name !== "round") closeDialogs();
    const meant = current().dataset.case;
    // What was asked of one case is never done to the next.
    inTurn(() => (current().dataset.case === meant || ["undo", "help"].includes(name)) && ACTIONS[name](button));
  }

  bench.addEventListener("click", (event) => {
    const button = event.target.closest("[data-act]");
    if (button && event.detail < 2) act(button);
  });

  bench.addEventListener("submit", (event) => {
    if (!event.target.matches("[data-note]")) return;
    event.preventDefault();
    const form = event.target;
    inTurn(() =>
      decide("note", "Noted", { note: form.note.value }).then(closeDialogs, (failure) => {
        // The dialog stays open, so that the text is not lost.
        form.note.setCustomValidity(failure.message);
        form.note.reportValidity();
        form.note.setCustomValidity("");
      }),
    );
  });

  $("#use-keys").checked = !localStorage.noKeys;
  $("#use-keys").addEventListener("change", ({ target }) => (localStorage.noKeys = target.checked ? "" : "1"));
  for (const dialog of bench.querySelectorAll("dialog")) {
    dialog.addEventListener("close", () => $("dialog[open]") || current().focus({ preventScroll: true }));
  }

  function keyAction(event) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const press = (selector) => {
      const button = $(`${selector}:enabled`, bench);
      return button && (() => act(button));
    };
    if ($("dialog[open]")) return key.startsWith("Arrow") && press(`#panel[open] [data-arrow=${key}]`);
    if (key === "Enter" && event.target.closest("a, button, summary")) return null;
    if (key === "ArrowLeft" || key === "ArrowRight") return () => inTurn(() => step(key === "ArrowLeft" ? -1 : 1));
    const scroll = { ArrowUp: -80, ArrowDown: 80, PageUp: -320, PageDown: 320 }[key];
    if (scroll) return Object.assign(() => $(".case-body")?.scrollBy(0, scroll), { repeats: true });
    if (key === "k") return () => history.back();
    if (/^\d$/.test(key)) return press(`[data-act=choose][data-key="${key}"]`);
    return KEYS[key] && press(key === "u" ? "#undo" : `[data-act=${KEYS[key]}]`);
  }

  document.addEventListener("keydown", (event) => {
    const typing = event.target.closest("input, select, textarea") && !event.target.closest("dialog:not([open])");
    if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || localStorage.noKeys) return;
    const action = keyAction(event);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || action.repeats) action();
  });

  addEventListener("popstate", () => inTurn(async () => show(await draw(location.search.slice(1)), "replaceState")));

  // Drawing a case renews its lease. The one on screen is left as it is, so that a change to it shows as a conflict.
  setInterval(() => {
    const number = current().dataset.case;
    if (document.hidden || !number || bench.hasAttribute("aria-busy")) return;
    draw(join(filters, `case=${number}`)).catch(() => null);
    lookAhead();
  }, RENEWAL);

  arrive("replaceState");
})();
