/** A step, and the gate's answer about it. */

import { patched } from "./edits.js";

export type Point = "before_tool_call" | "after_tool_call" | "handoff" | "before_final_answer" | "progress";
export type Verdict = "allow" | "deny" | "edit" | "review";
export type Decision = "continue" | "ask_human" | "retry" | "switch" | "terminate";

/** The fields of POST /v1/review. */
export interface Step<Params extends object = object> {
  point?: Point;
  action?: string;
  params?: Params;
  result?: unknown;
  answer?: unknown;
  messages?: readonly unknown[];
  tools?: readonly unknown[];
  context_summary?: string;
  schema?: object;
  /** By default, the guarded call that this step is made in. "" asks for none. */
  parent?: string;
  cwd?: string;
  sensitive_flags?: readonly string[];
  metadata?: Record<string, string>;
  usage?: { tokens?: number; cost?: number };
  branch_depth?: number;
  truncated?: boolean;
  run_id?: string;
  call_id?: string;
}

/** The server's response. */
export interface Reply {
  id: string;
  url: string;
  verdict: Verdict;
  decision: Decision;
  reason: string;
  tier: string;
  mode: "enforce" | "shadow";
  shadowed: boolean;
  approval: "open" | "spent" | "expired" | null;
  edits: Record<string, unknown> | null;
  [field: string]: unknown;
}

/** `given` is the caller's step, and `step` the JSON that was sent. `subject` is a digest of what is about to run. */
export interface Question<Params extends object> {
  readonly given: Step<Params>;
  readonly step: Step;
  readonly subject: string;
}

const ADVICE: Partial<Record<Decision, string>> = {
  retry: "Correct this and try again.",
  switch: "Do not repeat it. Try another approach.",
  terminate: "Stop, and tell the user.",
};

export class Review<Params extends object = object> implements Question<Params> {
  readonly given: Step<Params>;
  readonly step: Step;
  readonly subject: string;
  readonly verdict: Verdict;
  readonly decision: Decision;
  readonly reason: string;
  /** Missing when the server did not answer. */
  readonly reply: Reply | undefined;

  constructor(question: Question<Params>, outcome: Pick<Reply, "verdict" | "decision" | "reason">, reply?: Reply) {
    this.given = question.given;
    this.step = question.step;
    this.subject = question.subject;
    this.verdict = outcome.verdict;
    this.decision = outcome.decision;
    this.reason = outcome.reason;
    this.reply = reply;
  }

  static unjudged<Params extends object>(question: Question<Params>, reason: string): Review<Params> {
    return new Review(question, { verdict: "allow", decision: "continue", reason });
  }

  /** This step, stopped by the client itself. */
  refused(reason: string): Review<Params> {
    return new Review(this, { verdict: "deny", decision: "switch", reason }, this.reply);
  }

  /** An edit that the tool cannot take. */
  unfit(why: unknown): Review<Params> {
    return this.refused(`A person edited the arguments to something that ${this.action} cannot take (${why}).`);
  }

  get id(): string {
    return this.reply?.id ?? "";
  }

  get url(): string {
    return this.reply?.url ?? "";
  }

  get point(): Point {
    return this.step.point ?? "before_tool_call";
  }

  get action(): string {
    return this.step.action ?? "";
  }

  get pending(): boolean {
    return this.verdict === "review";
  }

  get withAPerson(): boolean {
    return this.pending && this.reply?.tier === "human";
  }

  /** Whether to go ahead, with `params`. */
  get allowed(): boolean {
    return this.verdict === "allow" || this.edited;
  }

  get edited(): boolean {
    return this.verdict === "edit";
  }

  /** The arguments to run, with any edits. */
  get params(): Params {
    const params = this.given.params ?? {};
    return (this.edited ? patched(params, this.reply?.edits) : params) as Params;
  }

  /** What to tell the model: why the step was stopped or how it was edited. Empty for a plain allow. */
  get feedback(): string {
    if (this.edited) {
      const changes = JSON.stringify(this.reply?.edits);
      return `A person edited the arguments before ${this.action} ran: ${changes}. ${this.reason}`;
    }
    if (this.allowed) return "";
    const stopped = {
      before_tool_call: `The call to ${this.action} was not run.`,
      after_tool_call: `${this.action} has run, but its result was withheld.`,
      handoff: `The handoff from ${this.action} was stopped.`,
      before_final_answer: "The answer was held back.",
      progress: "The run is not making progress.",
    };
    return `${stopped[this.point]} ${this.reason} ${ADVICE[this.decision] ?? ""}`.trimEnd();
  }
}
