"use strict";

// Keyboard shortcuts. Any button or link with data-key has one, and "?" lists those of the page.
(() => {
  // A decision puts the next case under the same key. So a key that changes something only counts once the page has
  // been up this long, and the same key has been left alone as long.
  const SETTLE_MS = 400;
  const shownAt = performance.now();
  const lastPressed = new Map();

  const usable = (control) => !control.disabled && !control.closest("[hidden], dialog:not([open])");
  const controls = () => [...document.querySelectorAll("[data-key]")].filter(usable);
  const isTyping = (target) => target.matches("textarea, select, input:not([type=checkbox], [type=radio])");

  function isSlip(event, control) {
    const now = performance.now();
    const since = Math.max(shownAt, lastPressed.get(event.key) ?? 0);
    lastPressed.set(event.key, now);
    return event.repeat || (control.type === "submit" && Boolean(control.form) && now - since < SETTLE_MS);
  }

  const blink = (control) => void control.animate({ opacity: [0.35, 1] }, 300);

  // J and K walk the first link of each row, or the sidebar once M has gone there. Enter then opens it.
  const ROWS = "main :is(.rows > li, .grid tbody tr, .timeline > li, .queue > a)";
  const linkOf = (row) => (row.matches("a") ? row : row.querySelector("a"));
  const rowsAround = (place) => [...document.querySelectorAll(place?.closest("#navigation") ? "#navigation a" : ROWS)].filter(linkOf);

  // A row's own keys work only on the row that has the focus.
  const inReach = (control) => control.closest(ROWS)?.contains(document.activeElement) ?? true;

  function walk(by) {
    const rows = rowsAround(document.activeElement);
    const at = rows.findIndex((row) => row.contains(document.activeElement));
    const row = rows[at < 0 ? 0 : at + by];
    if (row) linkOf(row).focus();
  }

  function focusMenu() {
    const menu = document.getElementById("navigation");
    if (menu && !menu.offsetWidth) menu.showPopover();
    (menu?.querySelector("[aria-current]") ?? menu?.querySelector("a"))?.focus();
  }

  const MOVES = new Map([["j", () => walk(1)], ["k", () => walk(-1)], ["m", focusMenu]]);

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
    if (document.querySelector("dialog[open]")) return;
    if (isTyping(event.target)) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const control = controls().find((each) => each.dataset.key.toLowerCase() === event.key.toLowerCase() && inReach(each));
    if (!control) return MOVES.get(event.key.toLowerCase())?.();
    event.preventDefault();
    if (isSlip(event, control)) return blink(control);
    if (isTyping(control)) control.focus();
    else control.click();
  });

  function listShortcuts(list) {
    list.replaceChildren();
    const oneForEachKey = new Map(controls().map((control) => [control.dataset.key, control]));
    for (const control of [...oneForEachKey.values()].sort((a, b) => (a.dataset.key === "?") - (b.dataset.key === "?"))) {
      const [term, key, meaning] = ["dt", "kbd", "dd"].map((tag) => document.createElement(tag));
      const words = [...control.childNodes].filter((node) => node.nodeName !== "KBD").map((node) => node.textContent);
      key.textContent = control.dataset.key.length === 1 ? control.dataset.key.toUpperCase() : control.dataset.key;
      meaning.textContent = control.dataset.keyLabel ?? words.join("").trim();
      term.append(key);
      list.append(term, meaning);
    }
  }

  document.addEventListener("click", (event) => {
    const dialog = document.getElementById(event.target.closest("[data-opens]")?.dataset.opens);
    if (dialog?.id === "shortcuts") listShortcuts(dialog.querySelector("dl"));
    dialog?.showModal();
  });
})();
