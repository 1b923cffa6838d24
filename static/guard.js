"use strict";

// The one guard of every control that changes something. A change puts new controls where the old ones were, so for a
// moment after it they all rest, and a second tap, click or key press lands on nothing.
(() => {
  const AFTER_A_CHANGE_MS = 1000;
  // A page can also come up by itself, under a finger that was on its way down.
  const AFTER_ANY_PAGE_MS = 400;
  const CHANGED = "holdshort:changed";
  const CONTROLS = "form[method=post]:not([data-unguarded]) button:not([type=button])";
  let timer = null;

  function rest(ms) {
    clearTimeout(timer);
    for (const control of document.querySelectorAll(CONTROLS)) control.setAttribute("aria-disabled", "true");
    timer = setTimeout(wake, ms);
  }

  function wake() {
    timer = null;
    for (const control of document.querySelectorAll("button[aria-disabled]")) control.removeAttribute("aria-disabled");
  }

  document.addEventListener("click", (event) => {
    const control = event.target.closest(CONTROLS);
    if (!control) return;
    const question = control.dataset.confirm;
    if (timer === null && (!question || confirm(question))) {
      if (!control.closest("[data-stays-put]")) sessionStorage.setItem(CHANGED, Date.now());
      return;
    }
    event.preventDefault();
    event.stopImmediatePropagation();
    control.animate({ opacity: [0.35, 1] }, 300);
  }, true);

  // A person needs a moment to see what they are now before, however long the server took.
  function arrive() {
    const followsAChange = Date.now() - sessionStorage.getItem(CHANGED) < 15_000;
    sessionStorage.removeItem(CHANGED);
    if (document.body.dataset.pulse) rest(followsAChange ? AFTER_A_CHANGE_MS : AFTER_ANY_PAGE_MS);
  }

  document.addEventListener("htmx:afterSwap", ({ detail }) => detail.target.id === "main" && arrive());
  addEventListener("pageshow", ({ persisted }) => persisted && arrive());
  arrive();

  const undo = document.querySelector("[data-gone-in]");
  if (undo) setTimeout(() => undo.remove(), undo.dataset.goneIn);
})();
