/**
 * The Vercel AI SDK. The gate sits inside each tool's `execute`, since the SDK's own approvals can be overridden by
 * `toolApproval` and forged by a browser. They only pause a durable run.
 */

import { randomUUID } from "node:crypto";
import { asSchema, type ModelMessage, type Tool, type ToolExecutionOptions, type ToolSet } from "ai";
import { HoldshortError, ToolRejected, warn } from "../errors.js";
import type { Holdshort } from "../gate.js";
import { runAllowed, withNote } from "../guarding.js";
import type { Review } from "../review.js";
import { isRecord, jsonable } from "../values.js";
import { asChat, outputText, partsOf, unansweredApprovals } from "./ai-messages.js";
import { type Call, Calls, definition, type GuardOptions, inputOf } from "./calls.js";

export interface GuardToolsOptions extends GuardOptions {
  /** The system prompt, which the SDK does not show to tools. Values that come from it then count as known. */
  instructions?: string;
}

type Execution = ToolExecutionOptions<unknown>;
type IsHeld = (input: unknown, options: Pick<Execution, "toolCallId" | "messages">) => Promise<boolean>;

const pausing = new WeakMap<object, IsHeld>();
// Outside `gate.run`, the steps that follow one message of the user's are a run.
const runIds = new WeakMap<object, string>();

/** The same tools, each of which asks before it runs. */
export function guardTools<Tools extends ToolSet>(
  gate: Holdshort,
  tools: Tools,
  options: GuardToolsOptions = {},
): Tools {
  const calls = new Calls(gate, options);
  const guarded = Object.entries(tools).map(([name, tool]) => {
    const obstacle = obstacleIn(tool);
    if (obstacle) calls.refuseUnlessListed(name, obstacle);
    return [name, obstacle ? tool : new ToolGuard(calls, name, tool, tools, options.instructions).guarded()];
  });
  return Object.fromEntries(guarded);
}

/** For `stopWhen`, since a tool cannot end a run: true after `terminate`, or a fault such as a wrong key. */
export function isTerminated({ steps }: { steps: { content: { type: string; error?: unknown }[] }[] }): boolean {
  const errors = steps.at(-1)?.content.map((part) => part.error) ?? [];
  return errors.some((error) =>
    error instanceof ToolRejected ? error.decision === "terminate" : error instanceof HoldshortError,
  );
}

/** Once every call that the gate paused is decided, adds what wakes them to `messages` and returns true. */
export async function releaseDecided(tools: ToolSet, messages: ModelMessage[]): Promise<boolean> {
  const responses = [];
  for (const { approvalId, call } of unansweredApprovals(messages)) {
    const isHeld = pausing.get(tools[call.toolName] ?? {});
    if (!isHeld) continue;
    if (await isHeld(call.input, { toolCallId: call.toolCallId, messages })) return false;
    // This only lets the call reach the gate's verdict.
    responses.push({ type: "tool-approval-response" as const, approvalId, approved: true });
  }
  if (responses.length === 0) return true;
  // The SDK reads responses from the last message alone, which may hold the application's own.
  const last = messages.at(-1);
  if (last?.role === "tool") messages[messages.length - 1] = { ...last, content: [...last.content, ...responses] };
  else messages.push({ role: "tool", content: responses });
  return true;
}

function obstacleIn(tool: Tool): string | undefined {
  if (tool.type === "provider" && tool.isProviderExecuted) return "its provider runs it";
  if (!tool.execute) return "it has no `execute`, so it runs elsewhere";
  if ("experimental_toolCaller" in tool || Symbol.for("vercel.ai.toolSearch") in tool) {
    return "the SDK replaces its `execute`";
  }
  return undefined;
}

class ToolGuard {
  // By the call's input, for a tool whose `toModelOutput` would drop a note in its result.
  readonly #edits = new WeakMap<object, Review>();

  constructor(
    readonly calls: Calls,
    readonly name: string,
    readonly tool: Tool,
    readonly tools: ToolSet,
    readonly instructions: string | undefined,
  ) {}

  guarded(): Tool {
    const guarded = { ...this.tool, execute: this.#execute.bind(this) } as Tool;
    if (this.tool.toModelOutput) guarded.toModelOutput = this.#explaining(this.tool.toModelOutput);
    if (this.calls.options.durable && !this.tool.needsApproval) {
      guarded.needsApproval = async (input, options) => {
        const call = await this.#call(input, options);
        // Version 6 denies a woken call that no longer needs approval.
        return call.resumed || this.calls.isHeld(call);
      };
      pausing.set(guarded, async (input, options) => this.calls.isHeld(await this.#call(input, options)));
    }
    return guarded;
  }

  /** What this throws, the model reads as the tool's error. */
  async #execute(given: unknown, options: Execution): Promise<unknown> {
    const call = await this.#call(given, options);
    const review = await this.calls.permit(call, options.abortSignal).catch((error) => {
      if (!(error instanceof ToolRejected || options.abortSignal?.aborted)) warn(`${this.name} was not run. ${error}`);
      throw error;
    });
    const input = inputOf(call, review);
    if (review.edited && (await this.#fitsSchema(given)) && !(await this.#fitsSchema(input))) {
      throw new ToolRejected(
        review.refused(`A person edited the arguments to something that ${this.name} cannot take.`),
      );
    }
    const work = () => lastOf(this.tool.execute?.(input, options));
    const result = await runAllowed(this.calls.gate, review, options.abortSignal, work);
    if (!review.edited) return result;
    if (this.tool.toModelOutput && isRecord(given)) {
      this.#edits.set(given, review);
      return result;
    }
    return withNote(typeof result === "string" || isRecord(result) ? result : { result }, review);
  }

  #explaining(toModelOutput: NonNullable<Tool["toModelOutput"]>): Tool["toModelOutput"] {
    return async (options) => {
      const review = this.#edits.get(options.input);
      const output = await toModelOutput(review ? { ...options, input: review.params } : options);
      if (!review) return output;
      if (output.type !== "content") return { type: "text", value: withNote(outputText(output, this.name), review) };
      return { ...output, value: [...output.value, { type: "text", text: review.feedback }] };
    };
  }

  async #call(input: unknown, { toolCallId: id, messages }: Pick<Execution, "toolCallId" | "messages">): Promise<Call> {
    const earlier = partsOf(messages).filter((part) => "toolCallId" in part && part.toolCallId === id);
    const reuses = earlier.filter((part) => part.type === "tool-result").length;
    const resumed = earlier.filter((part) => part.type === "tool-call").length > reuses;
    const context = {
      run_id: runIdOf(messages),
      messages: [...(this.instructions ? [{ role: "system", content: this.instructions }] : []), ...asChat(messages)],
      tools: await this.#definitions(input),
    };
    return { id, name: this.name, input, context, resumed, reuses };
  }

  /** The gate judges what will run. A schema that has transformed that no longer describes it, and is left out. */
  async #definitions(input: unknown): Promise<object[]> {
    const definitions = [];
    for (const [name, { description, inputSchema }] of Object.entries(this.tools)) {
      const describes = name !== this.name || (isRecord(input) && (await this.#fitsSchema(input)));
      const parameters = describes ? await asSchema(inputSchema).jsonSchema : undefined;
      definitions.push(definition(name, typeof description === "string" ? description : undefined, parameters));
    }
    return definitions;
  }

  async #fitsSchema(input: unknown): Promise<boolean> {
    const outcome = await asSchema(this.tool.inputSchema).validate?.(jsonable(input));
    return outcome?.success ?? true;
  }
}

function runIdOf(messages: ModelMessage[]): string {
  const request = messages.findLast((message) => message.role === "user") ?? messages;
  const id = runIds.get(request) ?? randomUUID();
  runIds.set(request, id);
  return id;
}

/** A generator's earlier values would be shown before the gate had judged them. */
async function lastOf(output: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(output))) return output;
  let last: unknown;
  for await (const value of output as AsyncIterable<unknown>) last = value;
  return last;
}
