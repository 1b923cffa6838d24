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
  for (const count of all(".menu-button .count")) count.textContent = waiting;
  document.title = (waiting ? `(${waiting}) ` : "") + document.title.replace(/^\(\d+\) /, "");
}
tick();
setInterval(tick, 1000);

function setEditing(form, on) {
  const { params } = form.elements;
  if (!on && params.value !== params.dataset.asSent && !confirm("Drop your edit, and go back to the call as it was?")) return;
  if (!on) params.value = params.dataset.asSent;
  for (const element of all("[data-while-editing]", form)) element.hidden = !on;
  for (const element of all("[data-unless-editing]", form)) element.hidden = on;
  form.elements.params.disabled = !on;
  (on ? form.elements.params : form.querySelector("[data-edit=on]")).focus();
}

// An edit or a note that is left behind is there again when its case is opened in this tab.
for (const form of all("[data-decision]")) {
  const { note, params } = form.elements;
  const name = `holdshort:typed:${form.getAttribute("action")}`;
  const kept = JSON.parse(sessionStorage.getItem(name)) ?? {};
  let isDecided = false;
  note.value ||= kept.note ?? "";
  if (kept.params && params?.disabled) {
    params.value = kept.params;
    setEditing(form, true);
  }
  form.addEventListener("submit", ({ submitter }) => (isDecided = submitter?.name === "verdict"));
  form.addEventListener("input", () => (isDecided = false));
  addEventListener("pagehide", () => {
    const typed = { note: note.value, params: params && params.value !== params.dataset.asSent ? params.value : "" };
    if (isDecided || !(typed.note || typed.params)) sessionStorage.removeItem(name);
    else sessionStorage.setItem(name, JSON.stringify(typed));
  });
}

const dueSoon = document.querySelector("[data-reloads-in]");
if (dueSoon) setTimeout(() => location.reload(), Number(dueSoon.dataset.reloadsIn) + 200);

// The decision stays in view, so it may cover the end of a long call. Then it says so.
function warnOfMore() {
  const warning = document.getElementById("more-of-call");
  if (!warning) return;
  const top = (element) => element.getBoundingClientRect().top;
  warning.hidden = top(document.getElementById("end-of-call")) <= top(warning.parentElement) + 4;
}
addEventListener("scroll", warnOfMore, { passive: true });
addEventListener("resize", warnOfMore);
new ResizeObserver(warnOfMore).observe(document.body);

function countTicked(form) {
  const boxes = [...all("[name=id]", form)];
  const ticked = boxes.filter((box) => box.checked).length;
  for (const text of all("[data-ticked]", form)) text.textContent = `${ticked} call${ticked === 1 ? "" : "s"}`;
  for (const button of all("[name=verdict]", form)) button.disabled = !ticked;
  form.querySelector("[data-tick-all]").checked = ticked === boxes.length;
}
all("[data-bulk]").forEach(countTicked);

document.addEventListener("change", ({ target }) => {
  if (!target.form?.matches("[data-bulk]")) return;
  if (target.matches("[data-tick-all]")) for (const box of all("[name=id]", target.form)) box.checked = target.checked;
  countTicked(target.form);
});

// A filter chosen with a pointer applies at once. Arrow keys change a menu at every step, so they wait for Apply.
let pointedAt = null;
document.addEventListener("pointerdown", ({ target }) => (pointedAt = target.closest(".scope select")));
document.addEventListener("keydown", () => (pointedAt = null));
document.addEventListener("change", ({ target }) => target === pointedAt && target.form.requestSubmit());

// A period that ends before it begins is refused in the form, which keeps its other filters.
document.addEventListener("input", ({ target }) => {
  const { since, until } = target.form?.elements ?? {};
  if (since && until) until.min = since.value;
});

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Over plain http there is no clipboard, and the text stays selected.
  const copied = await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Selected";
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  if (!control) return;
  if (control.dataset.edit) setEditing(control.form, control.dataset.edit === "on");
  else if (control.dataset.copy) copy(control);
  else if (control.matches(".more-filters")) control.ariaExpanded = control.ariaExpanded !== "true";
  else if (control.matches("[data-back]")) history.back();
  else if (control.matches("[href='#record']")) document.getElementById("record").open = true;
  else if (control.matches("[data-unfold]")) for (const part of all("main details")) part.open = true;
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat) return;
  event.target.closest("[data-decision]")?.querySelector("[value=edit]:not([hidden])")?.click();
});

document.addEventListener("htmx:afterSettle", () => {
  const isOvertaken = Boolean(document.querySelector("[data-overtaken]"));
  for (const button of all("[data-decision] button:not([formaction])")) button.disabled = isOvertaken;
});
document.addEventListener("htmx:afterSwap", tick);

// A case stays claimed only while someone is before it. Nobody is known to be before a page that came up by itself.
let attendedAt = location.search.includes("unasked") ? -Infinity : Date.now();
let renewedAt = attendedAt;
for (const name of ["pointermove", "pointerdown", "keydown", "wheel"]) addEventListener(name, () => (attendedAt = Date.now()), { passive: true });
document.addEventListener("htmx:configRequest", ({ detail: { elt, parameters } }) => {
  const isAttended = !document.hidden && Date.now() - attendedAt < elt.dataset.claimsFor * 1000;
  if (isAttended && Date.now() - renewedAt > 4000) [parameters.attending, renewedAt] = ["", Date.now()];
});

// The server counts days in the viewer's time zone. It is told once, and a page that came before that is fetched again.
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
const zoneCookie = `holdshort_zone=${encodeURIComponent(timeZone)}`;
if (!document.cookie.split("; ").includes(zoneCookie)) {
  document.cookie = `${zoneCookie}; path=/; max-age=31536000; samesite=lax`;
  const isKept = document.cookie.includes(zoneCookie);
  if (isKept && (document.body.dataset.zone ?? timeZone) !== timeZone) location.replace(location.href.split("#")[0]);
}
