/** A function tool of OpenAI Agents JS that asks before it runs, and keeps the safeguards that it came with. */

import { type Agent, type FunctionTool, invokeFunctionTool, tool as newTool, type RunContext } from "@openai/agents";
import { hasDynamicFunctionToolApprovalPolicy, prepareFunctionToolInput } from "@openai/agents-core/utils/internal";
import { ToolRejected } from "../errors.js";
import { runAllowed, withNote } from "../guarding.js";
import type { Review, Step } from "../review.js";
import { asText, isRecord } from "../values.js";
import { notesOf } from "./agents-notes.js";
import { type Call, type Calls, paramsOf } from "./calls.js";

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own spelling of "any agent"
export type AnyAgent = Agent<any, any>;
type Details = Parameters<FunctionTool["invoke"]>[2];

export class ToolGuard {
  // By the model's call: what really ran and came back, without the note of an edit.
  readonly #edited = new WeakMap<object, object>();

  constructor(
    readonly calls: Calls,
    readonly agent: AnyAgent,
    readonly tool: FunctionTool,
    readonly stepOf: (context: RunContext) => Step,
  ) {}

  guarded(): FunctionTool {
    return {
      ...this.tool,
      timeoutMs: undefined, // applied further in, so that it leaves out the waiting
      invoke: (context, text, details) => this.#invoke(context, text, details).catch(asRefusal),
      needsApproval: this.#approvalPolicy(),
      outputGuardrails: this.tool.outputGuardrails?.map((guardrail) => ({
        ...guardrail,
        run: (data) => guardrail.run({ ...data, ...this.#edited.get(data.toolCall) }),
      })),
    };
  }

  /** For a paused call that the application has rejected. */
  async withdraw(context: RunContext, id: string, input: unknown): Promise<void> {
    if (!(await this.#needsOwnApproval(context, input, id))) await this.calls.withdraw(this.#call(context, id, input));
  }

  #approvalPolicy(): FunctionTool["needsApproval"] {
    const policy = async (context: RunContext, input: unknown, id = "") => {
      if (await this.#needsOwnApproval(context, input, id)) return true;
      if (!(this.calls.options.durable && (await this.calls.isHeld(this.#call(context, id, input))))) return false;
      notesOf(context).paused.set(id, { name: this.tool.name, input });
      return true;
    };
    return hasDynamicFunctionToolApprovalPolicy(this.tool) ? policy : asFixed(policy);
  }

  /** The SDK finds a tool's schema by its `invoke`, so it no longer applies the transforms itself. */
  async #needsOwnApproval(context: RunContext, input: unknown, id: string): Promise<boolean> {
    const isDynamic = hasDynamicFunctionToolApprovalPolicy(this.tool);
    const parsed = isDynamic ? prepareFunctionToolInput(this.tool, JSON.stringify(input))?.result : undefined;
    return this.tool.needsApproval(context, (parsed?.success ? parsed.value : input) as never, id);
  }

  async #invoke(runContext: RunContext, text: string, details: Details): Promise<unknown> {
    const { calls, tool } = this;
    const call = this.#call(runContext, details?.toolCall?.callId ?? "", parsedOrText(text));
    // An agent that is used as a tool is invoked again when its own run resumes.
    const review = await calls.permit(call, details?.signal, Boolean(details?.resumeState));
    const run = (input: string) =>
      runAllowed(calls.gate, review, details?.signal, () => invokeFunctionTool({ tool, runContext, input, details }));
    if (!review.edited) return run(text);

    const input = paramsOf(call.input) === call.input ? review.params : (review.params as { input?: unknown }).input;
    const toolCall = { type: "function_call" as const, callId: call.id, name: tool.name, arguments: asText(input) };
    for (const guardrail of tool.inputGuardrails ?? []) {
      const { behavior } = await guardrail.run({ context: runContext, agent: this.agent, toolCall });
      if (behavior && behavior.type !== "allow") throw new ToolRejected(review.unfit(`${guardrail.name} objects`));
    }
    const needsApproval = (input: unknown) => this.#needsOwnApproval(runContext, input, call.id);
    if ((await needsApproval(input)) && !(await needsApproval(call.input))) {
      throw new ToolRejected(review.unfit("it would need an approval of its own"));
    }
    const output = await run(toolCall.arguments);
    this.#edited.set(details?.toolCall ?? {}, { toolCall, output });
    if (!tool.outputSchema) return explained(output, review);
    notesOf(runContext).asides.push(review.feedback);
    return output;
  }

  #call(context: RunContext, id: string, input: unknown): Call {
    return { id, name: this.tool.name, input, resumed: notesOf(context).resumed, context: this.stepOf(context) };
  }
}

/**
 * The SDK pauses for malformed arguments unless `tool` has marked the policy as a fixed yes or no. It takes the policy
 * with its first two looks at the option, and marks it after the third.
 */
function asFixed(policy: FunctionTool["needsApproval"]): FunctionTool["needsApproval"] {
  const looks = [policy, policy];
  newTool({
    name: "unused",
    description: "",
    parameters: { type: "object", properties: {}, required: [], additionalProperties: false },
    execute: () => "",
    get needsApproval() {
      return looks.pop() ?? false;
    },
  });
  return policy;
}

function explained(output: unknown, review: Review): unknown {
  const parts = [output].flat();
  const isContent = parts.every((part) => isRecord(part) && ["text", "image", "file"].includes(String(part.type)));
  if (isContent && parts.length > 0) return [...parts, { type: "text", text: review.feedback }];
  return withNote(isRecord(output) ? output : asText(output), review);
}

/** What the model gets in place of a result. Throws when the run has to end. */
function asRefusal(error: unknown): string {
  if (error instanceof ToolRejected && error.decision !== "terminate") return error.message;
  throw error;
}

export function parsedOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
