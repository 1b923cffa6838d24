"use strict";

// The policy editor: line numbers, marks on faulty lines, and a draft that outlives a reload of its tab.
(() => {
  const form = document.getElementById("policy-form");
  if (!form) return;
  const { text, based_on: basedOn, note } = form.elements;
  const gutter = form.querySelector(".gutter");
  const restored = document.getElementById("restored");
  const KEPT = "holdshort:draft";

  function numberLines() {
    const count = text.value.split("\n").length;
    while (gutter.children.length > count) gutter.lastChild.remove();
    while (gutter.children.length < count) {
      gutter.appendChild(document.createElement("span")).textContent = gutter.children.length;
    }
    gutter.scrollTop = text.scrollTop;
  }

  function markProblems() {
    for (const line of gutter.querySelectorAll(".wrong")) line.className = "";
    for (const link of form.querySelectorAll("[data-line]")) gutter.children[link.dataset.line - 1]?.classList.add("wrong");
  }

  function selectLine(number) {
    const lines = text.value.split("\n");
    const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
    text.focus();
    text.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
    text.scrollTop = (number - 4) * gutter.firstChild.offsetHeight;
  }

  function keepDraft() {
    const draft = { owner: form.dataset.owner, text: text.value, basedOn: basedOn.value };
    if (text.value === text.defaultValue) sessionStorage.removeItem(KEPT);
    else sessionStorage.setItem(KEPT, JSON.stringify(draft));
  }

  function restoreDraft() {
    const draft = JSON.parse(sessionStorage.getItem(KEPT));
    if (location.search || draft?.owner !== form.dataset.owner || draft.text === text.value) return;
    // It keeps its own base, so that saving it still notices a version saved since.
    if (draft.basedOn !== basedOn.value) document.getElementById("base").textContent = `From version ${draft.basedOn}`;
    [text.value, basedOn.value, restored.hidden] = [draft.text, draft.basedOn, false];
    addEventListener("load", () => htmx.trigger(text, "recheck"));
  }

  restored.querySelector("button").addEventListener("click", () => {
    sessionStorage.removeItem(KEPT);
    location.assign(location.pathname);
  });
  text.addEventListener("input", () => (numberLines(), keepDraft()));
  text.addEventListener("scroll", () => (gutter.scrollTop = text.scrollTop));
  // Enter here would press the first button, which is not the one that the note is for.
  note.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  form.addEventListener("htmx:afterSwap", markProblems);
  form.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
    if (xhr.getResponseHeader("HX-Redirect")?.endsWith("?saved")) sessionStorage.removeItem(KEPT);
  });
  form.addEventListener("click", (event) => {
    const line = event.target.dataset.line;
    if (!line) return;
    event.preventDefault();
    selectLine(Number(line));
  });

  restoreDraft();
  numberLines();
  markProblems();
})();
