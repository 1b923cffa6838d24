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

  function keepDraft(page = location.search || JSON.parse(sessionStorage.getItem(KEPT))?.page) {
    const draft = { owner: form.dataset.owner, page, text: text.value, note: note.value, basedOn: basedOn.value };
    if (text.value === text.defaultValue && !note.value && !location.search) sessionStorage.removeItem(KEPT);
    else sessionStorage.setItem(KEPT, JSON.stringify(draft));
  }

  function restoreDraft() {
    const draft = JSON.parse(sessionStorage.getItem(KEPT));
    // A replay's own text gives way only to edits of it: those made on its page, or since it was started here.
    const isOfThisPage = !location.search || draft?.page === location.search;
    if (draft?.owner !== form.dataset.owner) return;
    note.value ||= draft.note ?? "";
    if (!isOfThisPage || draft.text === text.value) return;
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
  note.addEventListener("input", () => keepDraft());
  text.addEventListener("scroll", () => (gutter.scrollTop = text.scrollTop));
  // Enter here would press the first button, which is not the one that the note is for.
  note.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  form.addEventListener("htmx:afterSwap", markProblems);
  form.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
    const next = xhr.getResponseHeader("HX-Redirect");
    if (next?.endsWith("?saved")) sessionStorage.removeItem(KEPT);
    else if (next) keepDraft(`?replay=${next.split("/").at(-1)}`);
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
