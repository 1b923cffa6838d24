/** Building the body of a request. */

import { randomUUID } from "node:crypto";
import { fitted } from "./fitting.js";
import type { Question, Step } from "./review.js";
import { currentParent, currentRun } from "./runs.js";
import { digest, hasFields, isRecord, isWhole, jsonable } from "./values.js";

const MEDIA = ["image_url", "input_audio", "file", "image", "document", "audio", "video", "input_image", "input_file"];

/** The current run's context under the caller's own fields, as JSON that the server will take. */
export function newQuestion<Params extends object>(given: Step<Params>, server: string): Question<Params> {
  const subject = subjectOf(given);
  const context = currentRun()?.context() ?? {};
  const step = jsonable({
    call_id: randomUUID(),
    ...context,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
    metadata: { ...context.metadata, ...given.metadata },
    parent: (given.parent ?? currentParent(server)) || undefined,
  }) as Step;
  // A person decides about what the gate cannot be shown in full.
  if (subject && !isWhole([given.params, given.result])) step.truncated = true;
  step.messages &&= step.messages.map(withoutMedia);
  return { given: { ...given }, step: fitted(step), subject };
}

/** A digest of what a decision lets run. */
export function subjectOf({ point = "before_tool_call", params = {}, result }: Step): string {
  if (point !== "before_tool_call" && point !== "handoff") return "";
  if (!hasFields(params)) throw new TypeError("params must be one object that names the arguments.");
  return digest([params, result]);
}

function withoutMedia(message: unknown): unknown {
  if (!isRecord(message) || !Array.isArray(message.content)) return message;
  return { ...message, content: message.content.filter((part) => !MEDIA.includes(part?.type)) };
}
