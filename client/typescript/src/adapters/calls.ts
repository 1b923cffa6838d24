/** What the adapters share: a model's tool call, taken through the gate. */

import { randomUUID } from "node:crypto";
import { HoldshortError, ToolRejected } from "../errors.js";
import type { Holdshort } from "../gate.js";
import type { Review, Step } from "../review.js";
import { currentRun } from "../runs.js";
import { asText, digest, hasFields, isRecord } from "../values.js";

export interface GuardOptions {
  /** A call that needs a person pauses the run, which any process can resume. */
  durable?: boolean;
  /** The tools that may run in an outage. */
  lowRisk?: readonly string[];
  /** Tools that cannot be gated, and may run unjudged. Any other such tool is refused. */
  unguarded?: readonly string[];
}

export interface Call {
  id: string;
  name: string;
  input: unknown;
  /** Its `run_id` stands in when there is no `gate.run`. */
  context: Step;
  /** The model made it before the run was saved. */
  resumed: boolean;
  /** How many earlier calls had this id. Some models number theirs afresh in every turn. */
  reuses?: number;
}

export class Calls {
  constructor(
    readonly gate: Holdshort,
    readonly options: GuardOptions,
  ) {}

  /** Whether a durable run has to pause. This waits for a model's verdict, but not for a person's. */
  async isHeld(call: Call, signal?: AbortSignal): Promise<boolean> {
    const review = await this.#ask(call, { people: false, signal });
    return review.pending || (call.resumed && !review.reply); // in an outage, the decision is not known
  }

  /** Waits for the decision and spends it, or throws ToolRejected. A `started` call has spent its own already. */
  async permit(call: Call, signal: AbortSignal | undefined, started = false): Promise<Review> {
    let review = await this.#ask(call, { signal });
    if (!started || review.reply?.approval === "open") review = await this.gate.redeem(review, { signal });
    if (!review.allowed) throw new ToolRejected(review);
    return review;
  }

  async withdraw(call: Call): Promise<void> {
    const review = await this.#ask(call, { people: false });
    if (review.pending || review.reply?.approval === "open") await this.gate.withdraw(review);
  }

  refuseUnlessListed(name: string, why: string): void {
    if (this.options.unguarded?.includes(name)) return;
    throw new HoldshortError(
      `holdshort cannot guard ${name}: ${why}. List it in \`unguarded\` to let it run unjudged.`,
    );
  }

  inRun(context: Step): Step {
    const run = currentRun();
    if (this.options.durable && !run?.isNamed) {
      throw new HoldshortError("A durable run needs an id that outlasts the process: use `gate.run({ runId }, ...)`.");
    }
    return { ...context, run_id: run?.id ?? context.run_id };
  }

  #ask(call: Call, options: { people?: boolean; signal?: AbortSignal }): Promise<Review> {
    // In a durable run, asking again finds the same review.
    const suffix = this.options.durable ? digest([call.name, call.input, call.reuses ?? 0]) : randomUUID();
    const step = {
      ...this.inRun(call.context),
      action: call.name,
      params: paramsOf(call.input),
      call_id: `${call.id.slice(0, 150)}:${suffix}`,
    };
    const resumed = this.options.durable && call.resumed;
    const lowRisk = this.options.lowRisk?.includes(call.name);
    return this.gate.ask(step, { ...options, wait: Infinity, lowRisk, resumed });
  }
}

/** The gate takes named arguments, so any other input is given a name. */
export function paramsOf(input: unknown): object {
  return hasFields(input) ? input : { input };
}

export function definition(name: string, description: string | undefined, parameters: unknown): object {
  return { type: "function", function: { name, description, parameters } };
}

export function callMessage(id: string, name: string, input: unknown): object {
  return { role: "assistant", tool_calls: [{ id, type: "function", function: { name, arguments: asText(input) } }] };
}

export function resultMessage(id: string, content: string): object {
  return { role: "tool", tool_call_id: id, content };
}

/** The text of a string, a part or a list of parts. Pictures and the like are left out. */
export function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join("\n");
  const text = isRecord(content) ? content.text : content;
  return typeof text === "string" ? text : "";
}
