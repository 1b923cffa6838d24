/** The run that a step belongs to, and the review that set its agent to work. Both follow async calls. */

import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import type { CheckOptions, Holdshort } from "./gate.js";
import type { Review, Step } from "./review.js";

export interface RunOptions {
  userRequest?: string;
  runId?: string;
  metadata?: Record<string, string>;
  /** In OpenAI's chat format. It is read at each step, so an array that grows stays current. */
  messages?: readonly unknown[];
  tools?: readonly unknown[];
  /** For the steps that have no signal of their own. */
  signal?: AbortSignal;
}

/** An allowed call or handoff that is under way. Its `id` is empty if it went on unjudged. */
export interface Delegation {
  server: string;
  id: string;
  outer: Delegation | undefined;
}

const runs = new AsyncLocalStorage<Run>();
const delegations = new AsyncLocalStorage<Delegation>();

/** One task of one agent. */
export class Run {
  readonly id: string;
  readonly isNamed: boolean;
  readonly signal: AbortSignal | undefined;
  /** Set it for the policy's budgets. */
  usage: Step["usage"];
  readonly #gate: Holdshort;
  readonly #options: RunOptions;

  constructor(gate: Holdshort, options: RunOptions) {
    this.id = options.runId || randomUUID();
    this.isNamed = Boolean(options.runId);
    this.signal = options.signal;
    this.#gate = gate;
    this.#options = options;
  }

  /** Is the run looping, or over its budget? */
  checkProgress(options?: CheckOptions): Promise<Review> {
    return inRun(this, () => this.#gate.check({ point: "progress" }, options));
  }

  /** Do the tools' results support this answer? */
  checkAnswer(answer: unknown, options?: CheckOptions): Promise<Review> {
    return inRun(this, () => this.#gate.check({ point: "before_final_answer", answer }, options));
  }

  /** The fields that this run adds to each step. */
  context(): Step {
    const { userRequest, metadata, messages, tools } = this.#options;
    return { run_id: this.id, context_summary: userRequest, metadata, messages, tools, usage: this.usage };
  }
}

export function inRun<T>(run: Run, work: () => T): T {
  return runs.run(run, work);
}

export function currentRun(): Run | undefined {
  return runs.getStore();
}

export function startedBy<T>(server: string, review: Review, work: () => T): T {
  return delegations.run({ server, id: review.id, outer: currentDelegation() }, work);
}

export function currentDelegation(): Delegation | undefined {
  return delegations.getStore();
}

/** Another server would not know the id. */
export function currentParent(server: string): string | undefined {
  for (let link = currentDelegation(); link; link = link.outer) {
    if (link.id && link.server === server) return link.id;
  }
  return undefined;
}
