// The tuning page's sliders. The page holds what each rung would stop and deny, so no move needs the server.

import { draw } from "./charts.js";

const form = document.getElementById("tuner");
const { rungs, stoppedFrom, deniedFrom, bad, days, target } = JSON.parse(form.dataset.ladder);
const [escalate, deny] = form.querySelectorAll("[type=range]");
const plot = form.querySelector(".plot");
const figure = JSON.parse(plot.dataset.figure);

const whole = (amount) => Math.round(amount).toLocaleString("en");
const counted = (amount, noun) => `${whole(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const perDay = (steps) => (steps / days).toLocaleString("en", { maximumFractionDigits: steps / days < 10 ? 1 : 0 });
// Rounded down, so that a precision just short of its target never reads as meeting it.
const percent = (part, total) => (total > 0 ? `${Math.floor((1000 * part) / total + 1e-6) / 10}%` : "–");

function show(id, value, note, filters) {
  const stat = document.getElementById(id);
  stat.querySelector("strong").textContent = value;
  stat.querySelector("small").textContent = note;
  stat.href = `${form.dataset.cases}&${new URLSearchParams(filters)}`;
}

function showFigures(low, high) {
  const [stopped, denied] = [stoppedFrom[low], deniedFrom[high]];
  const known = denied.good + denied.bad;
  const unknown = Math.round(denied.steps - known);
  const basis = `${counted(denied.labelled, "label")}${unknown ? `, none for ${counted(unknown, "step")}` : ""}`;
  const held = stopped.steps - denied.steps;
  const caught = `Of bad steps: ${percent(denied.bad, bad)} denied, ${percent(Math.max(0, stopped.bad - denied.bad), bad)} escalated`;
  show("precision", percent(denied.bad, known), `Target ${percent(target, 1)}. From ${basis}`, { score_from: rungs[high], label: "any" });
  show("catch", percent(stopped.bad, bad), bad ? caught : "No step is labelled bad", { score_from: rungs[low], label: "bad" });
  show("reviews", perDay(held), `${whole(held)} in the period`, { score_from: rungs[low], score_below: rungs[high] });
  show("denials", perDay(denied.steps), `${whole(denied.steps)} in the period`, { score_from: rungs[high] });
  document.getElementById("precision").classList.toggle("short", denied.bad < target * known - 1e-9);
}

function shadeChart(low, high) {
  const zone = (from, to, text, color, fillcolor) => ({
    type: "rect", layer: "below", yref: "paper", x0: from - 0.5, x1: to - 0.5, y0: 0, y1: 1, fillcolor, line: { width: 1, color },
    label: { text: to - from > 4 ? text : "", textposition: "top left" },
  });
  figure.layout.shapes = [zone(low, high, "Escalate", "warn", "rgba(221,154,31,0.1)"), zone(high, rungs.length, "Deny", "bad", "rgba(214,73,62,0.08)")];
  plot.dataset.figure = JSON.stringify(figure);
  draw(plot);
}

function update(...moved) {
  for (const slider of moved) {
    form.elements[slider.dataset.sets].value = rungs[slider.value];
    form.querySelector(`[data-shows=${slider.dataset.sets}]`).textContent = rungs[slider.value];
  }
  for (const slider of [escalate, deny]) slider.setAttribute("aria-valuetext", rungs[slider.value]);
  showFigures(escalate.valueAsNumber, deny.valueAsNumber);
  shadeChart(escalate.valueAsNumber, deny.valueAsNumber);
}

// One slider pushes the other along, since a step is never denied below the score at which it is escalated.
form.addEventListener("input", ({ target: moved }) => {
  if (escalate.valueAsNumber < deny.valueAsNumber) return update(moved);
  escalate.value = deny.value = moved.value;
  update(escalate, deny);
});

document.getElementById("preview")?.addEventListener("click", ({ target: { form: advice } }) => {
  for (const slider of [escalate, deny]) slider.value = rungs.indexOf(Number(advice.elements[slider.dataset.sets].value));
  update(escalate, deny);
});

update();
