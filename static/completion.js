"use strict";

// Completes names in the policy editor: actions, arguments and metadata from traffic, and CEL's own words.
(() => {
  const text = document.getElementById("draft");
  const list = document.getElementById("completions");
  if (!list) return;
  const names = JSON.parse(document.getElementById("names").textContent);
  const MOST = 8;
  let typed = "";
  let chosen = 0;
  let hasMoved = false;

  function wanted(before) {
    const line = before.slice(before.lastIndexOf("\n") + 1);
    const key = [...before.slice(-2000).matchAll(/^[\s-]*(\w+):/gm)].at(-1)?.[1];
    const action = line.match(/\baction\s*(?:[=!]=\s*|in\s*\[(?:[^\]]*,\s*)?)(["'])([^"']*)$/);
    if (action) return [action[2], names.actions.map((name) => JSON.stringify(name).slice(1, -1) + action[1])];
    const word = line.match(/[\w.]*$/)[0];
    if (key === "check" && word) return [word, names.checks];
    const isInText = line.split('"').length % 2 === 0;
    if (["when", "per", "sum"].includes(key) && word && !isInText) return [word, names.terms];
    return ["", []];
  }

  function show() {
    const before = text.value.slice(0, text.selectionStart);
    const isMidWord = /\w/.test(text.value[text.selectionStart] ?? "");
    const [start, choices] = isMidWord ? ["", []] : wanted(before);
    const matching = choices.filter((name) => name.startsWith(start) && name !== start).slice(0, MOST);
    [typed, hasMoved, list.hidden] = [start, false, !matching.length];
    list.replaceChildren(...matching.map((name) => Object.assign(document.createElement("li"), { textContent: name, role: "option" })));
    if (list.hidden) return;
    choose(0);
    place(before.split("\n"));
  }

  function place(lines) {
    const { lineHeight, paddingTop } = getComputedStyle(text);
    const below = lines.length * parseFloat(lineHeight) + parseFloat(paddingTop) - text.scrollTop;
    const fits = below + list.offsetHeight < text.clientHeight;
    list.style.top = `${fits ? below : Math.max(0, below - parseFloat(lineHeight) - list.offsetHeight)}px`;
    const left = `calc(${text.offsetLeft - text.scrollLeft}px + ${lines.at(-1).length - typed.length}ch)`;
    list.style.left = `min(${left}, 100% - ${list.offsetWidth}px)`;
  }

  function choose(index) {
    chosen = (index + list.children.length) % list.children.length;
    [...list.children].forEach((item, at) => (item.ariaSelected = at === chosen));
  }

  function accept(item) {
    // Unlike setting the value, this can be undone.
    document.execCommand("insertText", false, item.textContent.slice(typed.length));
    list.hidden = true;
  }

  text.addEventListener("input", show);
  for (const name of ["blur", "click"]) text.addEventListener(name, () => (list.hidden = true));
  list.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (event.target !== list) accept(event.target);
  });
  text.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      choose(chosen + step);
      hasMoved = true;
    } else if ((event.key === "Tab" && !event.shiftKey) || (event.key === "Enter" && hasMoved)) {
      accept(list.children[chosen]);
    } else {
      list.hidden = true;
      if (event.key !== "Escape") return;
    }
    event.preventDefault();
    event.stopPropagation();
  });
})();
