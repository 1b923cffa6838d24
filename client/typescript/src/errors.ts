import type { Decision, Review } from "./review.js";

export class HoldshortError extends Error {
  override name = "HoldshortError";
}

/** The server refused the request, or its answer was not holdshort's. This never lets a tool run. */
export class ApiError extends HoldshortError {
  override name = "ApiError";

  constructor(
    readonly status: number,
    readonly code: string,
    readonly detail: string,
  ) {
    super(`holdshort answered ${status}: ${detail}`);
  }
}

/** No answer: the server is down, silent, or answers 429 or 5xx. */
export class Unreachable extends HoldshortError {
  override name = "Unreachable";
}

/** The step may not go ahead. When `ran` is true the tool has run, and it is its `result` that was rejected. */
export class ToolRejected extends HoldshortError {
  override name = "ToolRejected";
  readonly reason: string;
  readonly decision: Decision;
  readonly ran: boolean;
  readonly #review: Review;

  constructor(review: Review) {
    super(review.feedback);
    this.reason = review.reason;
    this.decision = review.decision;
    this.ran = review.point === "after_tool_call";
    this.#review = review;
  }

  // Getters, so that an error that is logged or sent to a model carries neither the conversation nor the result.
  get review(): Review {
    return this.#review;
  }

  get result(): unknown {
    return this.#review.given.result;
  }
}

export class HandoffRejectedError extends ToolRejected {
  override name = "HandoffRejectedError";
}

/** `wait` ran out before anyone decided. Asking again with `callId`, in the same run, finds the same review. */
export class ReviewPending extends HoldshortError {
  override name = "ReviewPending";
  readonly callId: string | undefined;
  readonly #review: Review;

  constructor(review: Review) {
    super(`Waiting for a decision at ${review.url}: ${review.reason}`);
    this.callId = review.step.call_id;
    this.#review = review;
  }

  get review(): Review {
    return this.#review;
  }
}

export function warn(message: string): void {
  process.emitWarning(message, "HoldshortWarning");
}
