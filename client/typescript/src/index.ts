export type { AskOptions } from "./asking.js";
export { ApiError, HandoffRejectedError, HoldshortError, ReviewPending, ToolRejected, Unreachable } from "./errors.js";
export { type CheckOptions, Holdshort, type Settings } from "./gate.js";
export type { CallOptions, Guarded, ToolOptions } from "./guarding.js";
export type { Decision, Point, Reply, Review, Step, Verdict } from "./review.js";
export type { Run, RunOptions } from "./runs.js";
