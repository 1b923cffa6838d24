"use strict";

// Keyboard shortcuts. Any button or link with data-key has one, and "?" lists those of the page.
(() => {
  const usable = (control) => !control.disabled && !control.closest("[hidden], dialog:not([open])");
  const controls = () => [...document.querySelectorAll("[data-key]")].filter(usable);
  const isTyping = (target) => target.matches("textarea, select, input:not([type=checkbox], [type=radio])");

  // J and K walk the first link of each row, or the sidebar once M has gone there. Enter then opens it.
  const ROWS = "main :is(.rows > li, .grid tbody tr, .timeline > li, .queue > a)";
  const linkOf = (row) => (row.matches("a") ? row : row.querySelector("a"));
  const rowsAround = (place) => [...document.querySelectorAll(place?.closest("#navigation") ? "#navigation a" : ROWS)].filter(linkOf);

  // A row's own keys work only on the row that has the focus.
  const inReach = (control) => control.closest(ROWS)?.contains(document.activeElement) ?? true;
  const isOnAnotherCase = () => document.activeElement.matches(".queue > a:not([aria-current])");

  function walk(by) {
    const rows = rowsAround(document.activeElement);
    // In the inbox they open the row, so that the row which is ringed is always the one that a key decides.
    const open = rows.findIndex((row) => row.matches(".queue > [aria-current]"));
    if (open >= 0) return rows[open + by]?.click();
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

  function actionOf(key) {
    const control = controls().find((each) => each.dataset.key.toLowerCase() === key.toLowerCase() && inReach(each));
    if (!control) return { act: MOVES.get(key.toLowerCase()) };
    if (isTyping(control)) return { act: () => control.focus(), isAtOnce: true };
    if (control.closest("[data-decision]") && isOnAnotherCase()) return { act: () => {}, isAtOnce: true };
    return { act: () => control.click(), isAtOnce: !/^[a-z]$/i.test(key) || "atOnce" in control.dataset };
  }

  // Someone may start their note without going to its field. So where there is one, a letter counts as a shortcut only
  // once no other follows it, and anything else is typed into the note.
  const ALONE_FOR_MS = 450;
  let waiting = null;

  function typeInto(note, key) {
    clearTimeout(waiting?.timer);
    note.focus();
    note.setRangeText((waiting?.key ?? "") + key, note.value.length, note.value.length, "end");
    waiting = null;
  }

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
    if (document.querySelector("dialog[open]")) return;
    if (isTyping(event.target)) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const note = document.querySelector("[data-catches-typing]");
    const { act, isAtOnce } = actionOf(event.key);
    const isText = note && (waiting ? event.key.length === 1 : !act && /^[\p{L}\d]$/u.test(event.key));
    if (!act && !isText) return;
    event.preventDefault();
    if (event.repeat && (note || !MOVES.has(event.key))) return;
    if (isText) return typeInto(note, event.key);
    if (!note || isAtOnce) return act();
    // What was pressed while the controls rested must not go off once they wake.
    const wasResting = document.querySelector(`[data-key="${event.key.toLowerCase()}"][aria-disabled]`);
    waiting = { key: event.key, timer: setTimeout(() => ((waiting = null), wasResting || act()), ALONE_FOR_MS) };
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
