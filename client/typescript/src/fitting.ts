/** Making a step small enough for the server, which takes 4 MB. */

import type { Step } from "./review.js";
import { digest, isRecord } from "./values.js";

const LARGEST_STEP = 4_100_000;
const LARGEST_SUBJECT = 3_800_000;
const LARGEST_CONTEXT = 100_000;
const LARGEST_HISTORY = 2_500_000;
const LENGTHS = [25_000, 2000, 200];

/** History gives way first. If what is to be judged must be cut too, the step says so, and a person decides. */
export function fitted(whole: Step): Step {
  if (size(whole) <= LARGEST_HISTORY) return whole;
  const { messages, ...step } = whole;
  let room = LARGEST_SUBJECT;
  for (const name of ["params", "result", "answer"] as const) {
    if (step[name] === undefined) continue;
    if (size(step[name]) > room) Object.assign(step, { [name]: within(step[name], LARGEST_CONTEXT), truncated: true });
    room -= size(step[name]);
  }
  if (size(step) > LARGEST_STEP - LARGEST_CONTEXT) {
    step.tools = undefined;
    step.context_summary &&= cutText(step.context_summary, LARGEST_CONTEXT / 10);
  }
  return { ...step, messages: messages && history(messages, Math.min(LARGEST_HISTORY, LARGEST_STEP - size(step))) };
}

/** What the agent and its tools said is shortened and then dropped, oldest first. The user's words go last. */
function history(messages: readonly unknown[], room: number): unknown[] {
  const kept = new Map(messages.entries());
  let excess = size(messages) - room;
  for (const spoken of [false, true]) {
    for (const drop of [false, true]) {
      for (const [index, message] of kept) {
        if (excess <= 0 || isSpoken(message) !== spoken) continue;
        const short = cut(message, spoken ? 20_000 : 2000);
        excess -= drop ? size(message) : size(message) - size(short);
        if (drop) kept.delete(index);
        else kept.set(index, short);
      }
    }
  }
  // The gap is marked, or a rule over the run's calls would take the dropped ones for never made.
  const marks = kept.size < messages.length ? [{ role: "assistant", content: gap(messages, "messages") }] : [];
  return [...kept.values(), ...marks];
}

function isSpoken(message: unknown): boolean {
  return isRecord(message) && ["user", "system", "developer"].includes(String(message.role));
}

function within(value: unknown, room: number): unknown {
  for (const length of LENGTHS) {
    const short = cut(value, length);
    if (size(short) <= room) return short;
  }
  return { too_large: cutText(JSON.stringify(value), 2000) };
}

/** With long texts and lists cut in the middle. */
function cut(value: unknown, length: number): unknown {
  if (typeof value === "string") return cutText(value, length);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, cut(item, length)]));
  if (!Array.isArray(value)) return value;
  const half = length / 10;
  const items = value.length > 2 * half ? [...value.slice(0, half), gap(value, "items"), ...value.slice(-half)] : value;
  return items.map((item) => cut(item, length));
}

function cutText(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length / 2)}\n${gap(text, "characters")}\n${text.slice(-length / 2)}`;
}

/** The digest keeps different values different, so that one approval cannot serve both. */
function gap(whole: string | readonly unknown[], unit: string): string {
  return `[cut from ${whole.length} ${unit}, digest ${digest(whole).slice(0, 16)}]`;
}

function size(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
