/** The client's front door. */

import { Asker, type AskOptions } from "./asking.js";
import { patched } from "./edits.js";
import { ApiError, HandoffRejectedError, ReviewPending, warn } from "./errors.js";
import { type Guarded, guard, type ToolOptions } from "./guarding.js";
import { Review, type Step } from "./review.js";
import { currentRun, inRun, Run, type RunOptions, startedBy } from "./runs.js";
import { newQuestion, subjectOf } from "./steps.js";
import { Transport } from "./transport.js";

export interface Settings {
  /** By default HOLDSHORT_URL, or else http://127.0.0.1:8000. */
  url?: string;
  /** By default HOLDSHORT_KEY. */
  key?: string;
  /** Seconds that a step waits for its decision. By default, until the review's deadline. */
  wait?: number;
  /** Seconds that the server may stay silent beyond what it was asked to hold. By default 2. */
  grace?: number;
}

export interface CheckOptions extends AskOptions {
  /** Spends an allow that no person gave too, so that no process can use it again. */
  once?: boolean;
}

export class Holdshort {
  readonly url: string;
  readonly #wait: number;
  readonly #asker: Asker;

  constructor({ url, key, wait = Infinity, grace = 2 }: Settings = {}) {
    // Any other would time out at once, which looks like an outage.
    if (!(grace > 0 && grace <= 86_400))
      throw new RangeError(`grace: ${grace} is not a number of seconds up to a day.`);
    const address = url || process.env.HOLDSHORT_URL || "http://127.0.0.1:8000";
    const transport = new Transport(address, key || process.env.HOLDSHORT_KEY || "", grace);
    this.url = transport.url;
    this.#wait = wait;
    this.#asker = new Asker(transport);
  }

  /** Makes a function of one object of named arguments ask before it runs. */
  guardedTool<Params extends object, Result>(
    name: string,
    tool: (params: Params, options: { signal?: AbortSignal }) => Result,
    options: ToolOptions = {},
  ): Guarded<Params, Result> {
    return guard(this, name, tool, options);
  }

  /** Each step inside `work` carries this context, and guarded tools report their results. */
  run<T>(options: string | RunOptions, work: (run: Run) => T): T {
    const run = new Run(this, typeof options === "string" ? { userRequest: options } : options);
    return inRun(run, () => work(run));
  }

  /** Each step inside `work` has this allowed call or handoff as its `parent`. */
  running<T>(review: Review, work: () => T): T {
    return startedBy(this.url, review, work);
  }

  /** Asks, waits and redeems. If the review is `allowed`, run the call with its `params`. */
  async check<P extends object>(step: Step<P>, options: CheckOptions = {}): Promise<Review<P>> {
    return this.redeem(await this.ask(step, options), options);
  }

  /** Like `check`, but leaves a person's approval unspent. */
  async ask<P extends object>(step: Step<P>, options: AskOptions = {}): Promise<Review<P>> {
    const { wait = this.#wait, signal = currentRun()?.signal } = options;
    return this.#asker.ask(newQuestion(step, this.url), { ...options, wait, signal });
  }

  /** Spends a person's approval. Only what this returns as allowed may run. */
  async redeem<P extends object>(review: Review<P>, { once = false, signal }: CheckOptions = {}): Promise<Review<P>> {
    const redeemed = await this.#asker.redeem(review, once);
    (signal ?? currentRun()?.signal)?.throwIfAborted();
    if (!redeemed.allowed) return redeemed;
    if (subjectOf(review.given) !== review.subject) {
      return review.refused("Its contents changed while it waited, so the decision does not cover it.");
    }
    try {
      void review.params;
    } catch (error) {
      return review.unfit(error);
    }
    return review;
  }

  /** Gives up a pending review or an unspent approval. Throws ApiError if it is too late for that. */
  withdraw<P extends object>(review: Review<P>): Promise<Review<P>> {
    return this.#asker.withdraw(review);
  }

  /** Judges what an allowed call returned. A fault of the gate's does not lose the result: the tool has run. */
  async checkResult(call: Review, result: unknown, options: AskOptions = {}): Promise<Review> {
    // From what was sent, since the tool may have changed its own arguments.
    const params = (call.edited ? patched(call.step.params, call.reply?.edits) : call.step.params) as object;
    const step: Step = { parent: "", ...call.step, point: "after_tool_call", params, result };
    // Never left pending, since asking again would run the tool again.
    const patient = { wait: Infinity, ...options };
    try {
      return await this.check(step, patient).catch((error) => {
        if (!(error instanceof ApiError && error.code === "call_id_reused")) throw error;
        return this.check({ ...step, call_id: undefined }, patient); // the same call has another result
      });
    } catch (error) {
      (options.signal ?? currentRun()?.signal)?.throwIfAborted();
      warn(`The result of ${call.action} goes on unjudged. ${error}`);
      return Review.unjudged({ given: step, step, subject: "" }, String(error));
    }
  }

  /** Throws unless the next agent may build on the payload. Start that agent inside `running(review, ...)`. */
  async handoff(sender: string, payload: unknown, fields: Step = {}, options?: CheckOptions): Promise<Review> {
    const review = await this.check({ ...fields, point: "handoff", action: sender, result: payload }, options);
    if (review.pending) throw new ReviewPending(review);
    if (!review.allowed) throw new HandoffRejectedError(review);
    return review;
  }
}
