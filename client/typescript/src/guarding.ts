/** A function that asks before it runs. */

import { ReviewPending, ToolRejected, warn } from "./errors.js";
import type { Holdshort } from "./gate.js";
import type { Review } from "./review.js";
import { isRecord } from "./values.js";

export interface ToolOptions {
  /** "low" may run in an outage. "high" adds a sensitive flag. The policy sets the risk class itself. */
  risk?: "low" | "medium" | "high";
  sensitiveFlags?: readonly string[];
  /** Seconds before ReviewPending. */
  wait?: number;
}

export interface CallOptions {
  /** Aborting withdraws a held call. The tool gets the signal too. */
  signal?: AbortSignal;
  wait?: number;
  /** Calls with one id, in one run, share a review and run at most once, in whatever process. */
  callId?: string;
}

/** A tool that needs no arguments can be called with none. */
export type Guarded<Params, Result> = (
  ...given: object extends Params ? [params?: Params, options?: CallOptions] : [params: Params, options?: CallOptions]
) => Promise<Awaited<Result>>;

export function guard<Params extends object, Result>(
  gate: Holdshort,
  name: string,
  tool: (params: Params, options: { signal?: AbortSignal }) => Result,
  options: ToolOptions,
): Guarded<Params, Result> {
  const flags = [...(options.sensitiveFlags ?? []), ...(options.risk === "high" ? ["high_risk"] : [])];
  const lowRisk = options.risk === "low";

  return async (
    params?: Params,
    { signal, wait = options.wait, callId }: CallOptions = {},
  ): Promise<Awaited<Result>> => {
    const step = { action: name, params, sensitive_flags: flags, call_id: callId };
    const named = Boolean(callId);
    const review = await gate.check(step, { signal, wait, lowRisk, once: named, resumed: named });
    if (review.pending) throw new ReviewPending(review);
    if (!review.allowed) throw new ToolRejected(review);
    if (review.edited) warn(review.feedback);
    const result = await runAllowed(gate, review, signal, () => tool(review.params, { signal }));
    return withNote(result, review);
  };
}

/** Runs the call as the parent of whatever it starts. In a run, its result or its error is judged. */
export async function runAllowed<T>(
  gate: Holdshort,
  review: Review,
  signal: AbortSignal | undefined,
  work: () => T,
): Promise<Awaited<T>> {
  if (!review.step.run_id) return await gate.running(review, work);
  let result: Awaited<T>;
  try {
    result = await gate.running(review, work);
  } catch (error) {
    await gate.checkResult(review, { error: String(error) }, { wait: 0 });
    throw error;
  }
  const checked = await gate.checkResult(review, result, { signal });
  if (!checked.allowed) throw new ToolRejected(checked);
  return result;
}

/** Text and plain objects say that the call was edited. Other results keep their type. */
export function withNote<T>(result: T, review: Review): T {
  if (!review.edited) return result;
  if (typeof result === "string") return `${result}\n\n${review.feedback}` as T;
  return isRecord(result) ? { ...result, holdshort_note: review.feedback } : result;
}
