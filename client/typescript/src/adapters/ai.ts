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
import { Inputs } from "./ai-inputs.js";
import { asChat, moveInterjections, openApprovals, outputText, partsOf } from "./ai-messages.js";
import { type Call, Calls, definition, type GuardOptions } from "./calls.js";

export interface GuardToolsOptions extends GuardOptions {
  /** The system prompt, which the SDK does not show to tools. Values that come from it then count as known. */
  instructions?: string;
}

type Execution = ToolExecutionOptions<unknown>;
type Place = Pick<Execution, "toolCallId" | "messages">;

const pausing = new WeakMap<object, ToolGuard>();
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
  for (const { request, call, answered } of openApprovals(messages)) {
    const guard = pausing.get(tools[call.toolName] ?? {});
    if (!guard) continue;
    if (!answered && (await guard.isHeld(call.input, { toolCallId: call.toolCallId, messages }))) return false;
    // The SDK parses the call again and wants the same input, whatever JSON has done to it since.
    const found = await guard.inputs.sourceOf(call.input, request.inputSchemaInput);
    if (found) [request.inputSchemaInput, call.input] = [found.source, found.value];
    // This only lets the call reach the gate's verdict.
    if (!answered)
      responses.push({ type: "tool-approval-response" as const, approvalId: request.approvalId, approved: true });
  }
  if (openApprovals(messages).length > 0) moveInterjections(messages);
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
  readonly #edits = new WeakMap<object, { review: Review; input: unknown }>();
  // By a step's messages, since `needsApproval` is given no signal.
  readonly #signals = new WeakMap<object, AbortSignal | undefined>();
  readonly inputs: Inputs;

  constructor(
    readonly calls: Calls,
    readonly name: string,
    readonly tool: Tool,
    readonly tools: ToolSet,
    readonly instructions: string | undefined,
  ) {
    this.inputs = new Inputs(tool);
  }

  guarded(): Tool {
    const guarded = { ...this.tool, inputSchema: this.inputs.noting(), execute: this.#execute.bind(this) } as Tool;
    if (this.tool.toModelOutput) guarded.toModelOutput = this.#explaining(this.tool.toModelOutput);
    if (this.calls.options.durable && !this.tool.needsApproval) {
      guarded.onInputAvailable = (options) => {
        this.#signals.set(options.messages, options.abortSignal);
        return this.tool.onInputAvailable?.(options);
      };
      guarded.needsApproval = async (input, options) => {
        const call = await this.#call(input, options);
        // Version 6 denies a woken call that no longer needs approval.
        return call.resumed || this.calls.isHeld(call, this.#signals.get(options.messages));
      };
      pausing.set(guarded, this);
    }
    return guarded;
  }

  async isHeld(input: unknown, place: Place): Promise<boolean> {
    return this.calls.isHeld(await this.#call(input, place));
  }

  /** What this throws, the model reads as the tool's error. */
  async #execute(given: unknown, options: Execution): Promise<unknown> {
    const call = await this.#call(given, options);
    const review = await this.calls.permit(call, options.abortSignal).catch((error) => {
      if (!(error instanceof ToolRejected || options.abortSignal?.aborted)) warn(`${this.name} was not run. ${error}`);
      throw error;
    });
    const input = review.edited ? await this.#edited(given, review, options) : given;
    const work = () => lastOf(this.tool.execute?.(input, options));
    const result = await runAllowed(this.calls.gate, review, options.abortSignal, work);
    if (!review.edited) return result;
    if (this.tool.toModelOutput && isRecord(given)) {
      this.#edits.set(given, { review, input });
      return result;
    }
    return withNote(typeof result === "string" || isRecord(result) ? result : { result }, review);
  }

  /** Throws ToolRejected if the edit would get past the tool's own checks. */
  async #edited(given: unknown, review: Review, options: Execution): Promise<unknown> {
    const paused = openApprovals(options.messages).find(({ call }) => call.toolCallId === options.toolCallId);
    const input = await this.inputs
      .edited(given, paused?.request.inputSchemaInput, review.reply?.edits)
      .catch((error) => {
        throw new ToolRejected(review.unfit(error));
      });
    const { needsApproval } = this.tool;
    if (typeof needsApproval === "function" && !paused && (await needsApproval(input, options))) {
      throw new ToolRejected(review.unfit("it would need an approval of its own"));
    }
    return input;
  }

  #explaining(toModelOutput: NonNullable<Tool["toModelOutput"]>): Tool["toModelOutput"] {
    return async (options) => {
      const { review, input } = this.#edits.get(options.input) ?? { input: options.input };
      const output = await toModelOutput({ ...options, input });
      if (!review) return output;
      if (output.type !== "content") return { type: "text", value: withNote(outputText(output, this.name), review) };
      return { ...output, value: [...output.value, { type: "text", text: review.feedback }] };
    };
  }

  async #call(input: unknown, { toolCallId: id, messages }: Place): Promise<Call> {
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
      const describes = name !== this.name || (isRecord(input) && (await this.inputs.parse(jsonable(input))).success);
      // One that JSON cannot express, such as that of a tool which is not active, must not stop the others.
      const parameters = describes ? await jsonSchemaOf(inputSchema).catch(() => undefined) : undefined;
      definitions.push(definition(name, typeof description === "string" ? description : undefined, parameters));
    }
    return definitions;
  }
}

async function jsonSchemaOf(schema: Tool["inputSchema"]): Promise<unknown> {
  return asSchema(schema).jsonSchema;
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
