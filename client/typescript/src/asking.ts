/** One step's way through the gate: ask, wait, redeem, and what happens when nobody answers. */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, Unreachable, warn } from "./errors.js";
import { type Question, type Reply, Review } from "./review.js";
import type { Transport } from "./transport.js";
import { isRecord } from "./values.js";

const SHADOW_MEMORY = 60;
// A held step outlasts a restart of the server.
const OUTAGE_PATIENCE = 60;
const HOLD = 25;
// A hold does not end when a model passes the step on to a person.
const MODEL_HOLD = 0.5;
const REMEMBERED_STOPS = 10_000;
const VERDICTS: unknown[] = ["allow", "deny", "edit", "review"];
// The server's own words are advice for a program, and a model reads these.
const REFUSALS: Record<string, string> = {
  approval_spent:
    "This approval has already been spent. An earlier attempt at this very call has probably run, so look up its outcome.",
  approval_expired: "Its approval expired before it was used.",
  withdrawn: "Its review was withdrawn.",
};

export interface AskOptions {
  /** Seconds to wait for a decision. */
  wait?: number;
  /** With `false`, waits only while a model has the step. */
  people?: boolean;
  /** Aborting withdraws the review, and throws the signal's reason. */
  signal?: AbortSignal;
  /** The step may go ahead in an outage. */
  lowRisk?: boolean;
  /** Another process may have asked before and been told no, so nothing goes ahead in an outage. */
  resumed?: boolean;
}

export class Asker {
  readonly #transport: Transport;
  readonly #seenInShadow = new Map<string, number>();
  readonly #stopped = new Set<string>();

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** The verdict, or a pending review once `wait` is over. An approval is left unspent. */
  async ask<P extends object>(question: Question<P>, options: AskOptions): Promise<Review<P>> {
    options.signal?.throwIfAborted();
    let review: Review<P>;
    try {
      // Neither held nor aborted, since a review can be withdrawn only once its id is known.
      review = answered(question, await this.#transport.request("/v1/review", question.step));
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      options.signal?.throwIfAborted();
      return this.#inOutage(Review.unjudged(question, error.message), options);
    }
    this.#remember(review);
    try {
      review = await this.#follow(review, options);
      options.signal?.throwIfAborted();
      return review;
    } catch (error) {
      await this.giveUp(review);
      throw error;
    }
  }

  /** Spends a person's approval, and with `once` any other allow. Only what this returns as allowed may run. */
  async redeem<P extends object>(review: Review<P>, once: boolean): Promise<Review<P>> {
    const { reply, step } = review;
    const automatic = once && reply?.mode === "enforce" && !reply.shadowed;
    if (!review.allowed || !(automatic || reply?.approval)) return review;
    // The attempt's id lets the request be repeated when its reply is lost.
    const body = { action: step.action, params: step.params, attempt_id: randomUUID(), automatic };
    try {
      answered(review, await this.#transport.request(`${pathOf(review)}/redeem`, body, { retrySilence: true }));
      return review;
    } catch (error) {
      if (error instanceof Unreachable) return review.refused(error.message);
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      return review.refused(REFUSALS[error.code] ?? error.detail);
    }
  }

  async withdraw<P extends object>(review: Review<P>): Promise<Review<P>> {
    const withdrawn = answered(review, await this.#transport.request(`${pathOf(review)}/withdraw`, {}));
    return withdrawn.refused(withdrawn.reason);
  }

  /** If this fails, the review's deadline ends it. */
  async giveUp(review: Review): Promise<void> {
    if (review.pending || review.reply?.approval === "open") await this.withdraw(review).catch(() => {});
  }

  /** Reads a held review until it is decided. No outage lets it through, whatever its risk. */
  async #follow<P extends object>(held: Review<P>, options: AskOptions): Promise<Review<P>> {
    const { wait = Infinity, people = true, signal } = options;
    const end = now() + wait;
    let heard = now();
    let review = held;
    while (review.pending && (people || !review.withAPerson) && now() < end) {
      const hold = Math.max(0, Math.min(end - now(), people ? HOLD : MODEL_HOLD));
      const path = `${pathOf(review)}?wait=${hold.toFixed(3)}`;
      try {
        review = answered(review, await this.#transport.request(path, undefined, { hold, signal }));
        heard = now();
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        if (now() - heard > OUTAGE_PATIENCE) {
          await this.giveUp(review);
          return review.refused(error.message);
        }
        await sleep(1000 * Math.min(hold, 0.5));
      }
    }
    return review;
  }

  #remember(review: Review): void {
    if (review.reply?.mode === "shadow") this.#seenInShadow.set(scopeOf(review), now());
    else this.#seenInShadow.delete(scopeOf(review));
    if (!review.allowed) this.#stopped.add(identityOf(review));
    const [oldest = ""] = this.#stopped;
    if (this.#stopped.size > REMEMBERED_STOPS) this.#stopped.delete(oldest);
  }

  #inOutage<P extends object>(review: Review<P>, options: AskOptions): Review<P> {
    const excuse = this.#excuse(review, options);
    if (!excuse) return review.refused(review.reason);
    warn(`${review.reason} Going on with ${review.action || review.point} unjudged, since ${excuse}.`);
    return review;
  }

  #excuse(review: Review, { lowRisk, resumed }: AskOptions): string | undefined {
    if (resumed || this.#stopped.has(identityOf(review))) return undefined;
    if (review.point === "after_tool_call" || review.point === "progress") return "nothing is about to run";
    if (lowRisk) return "it is declared low-risk";
    const seen = this.#seenInShadow.get(scopeOf(review)) ?? -Infinity;
    return now() - seen < SHADOW_MEMORY ? "it was in shadow mode within the last minute" : undefined;
  }
}

function answered<P extends object>(question: Question<P>, reply: unknown): Review<P> {
  if (!isReply(reply) || (question instanceof Review && reply.id !== question.id)) {
    throw new ApiError(200, "not_a_review", "the reply holds no verdict on this step. Is HOLDSHORT_URL right?");
  }
  return new Review(question, reply, reply);
}

function isReply(reply: unknown): reply is Reply {
  if (!isRecord(reply) || typeof reply.id !== "string" || !reply.id || !VERDICTS.includes(reply.verdict)) return false;
  if (reply.status !== (reply.verdict === "review" ? "pending" : "decided")) return false;
  return reply.verdict !== "edit" || isRecord(reply.edits);
}

function pathOf(review: Review): string {
  return `/v1/reviews/${encodeURIComponent(review.id)}`;
}

/** A delegated step also follows its ancestors' modes. */
function scopeOf(review: Review): string {
  return JSON.stringify([review.point, review.action, Boolean(review.step.parent)]);
}

function identityOf(review: Review): string {
  return JSON.stringify([review.step.run_id, review.step.call_id, review.point]);
}

function now(): number {
  return performance.now() / 1000;
}
