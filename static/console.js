"use strict";

const all = (selector, root = document) => root.querySelectorAll(selector);

// Countdowns run from the seconds that the server gave, so a wrong clock here does not matter.
function tick() {
  for (const clock of all(".clock")) {
    clock.endsAt ??= Date.now() + clock.dataset.seconds * 1000;
    const left = Math.max(0, Math.round((clock.endsAt - Date.now()) / 1000));
    const minutes = Math.floor(left / 60);
    clock.textContent = minutes >= 100 ? `${Math.round(minutes / 60)}h` : `${minutes}m ${String(left % 60).padStart(2, "0")}s`;
    clock.classList.toggle("soon", left < 60);
  }
  const waiting = document.getElementById("waiting-count")?.textContent;
  document.title = (waiting ? `(${waiting}) ` : "") + document.title.replace(/^\(\d+\) /, "");
}
tick();
setInterval(tick, 1000);

function setEditing(form, on) {
  for (const element of all("[data-while-editing]", form)) element.hidden = !on;
  for (const element of all("[data-unless-editing]", form)) element.hidden = on;
  form.elements.params.disabled = !on;
  (on ? form.elements.params : form.querySelector("[data-edit=on]")).focus();
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-decision] button");
  if (button?.dataset.edit) setEditing(button.form, button.dataset.edit === "on");
  // A decision opens the next case with its buttons in the same place, where a double click would land.
  else if (button && event.detail > 1) event.preventDefault();
});

function trouble(text) {
  const notice = document.getElementById("trouble");
  notice.textContent = text;
  notice.hidden = !text;
}
document.addEventListener("htmx:sendError", () => trouble("holdshort cannot be reached, so this page may be out of date."));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const isMessage = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  trouble(isMessage ? xhr.responseText : `holdshort answered with error ${xhr.status}.`);
});
document.addEventListener("htmx:afterRequest", ({ detail }) => detail.successful && trouble(""));
document.addEventListener("htmx:afterSwap", () => {
  tick();
  if (document.querySelector("#overtaken .notice")) {
    for (const button of all("[data-decision] button")) button.disabled = true;
  }
});
