/**
 * OpenAI Agents JS: function tools, MCP tools and handoffs. The gate sits inside each tool's `invoke`, since a
 * guardrail can neither edit a call nor see it aborted. The SDK's own approvals only pause a durable run.
 */

import {
  type Agent,
  type FunctionTool,
  Handoff,
  invokeFunctionTool,
  type RunContext,
  type RunState,
  type Tool,
} from "@openai/agents";
import { ToolRejected } from "../errors.js";
import type { Holdshort } from "../gate.js";
import { runAllowed, withNote } from "../guarding.js";
import type { Step } from "../review.js";
import { asText, isRecord } from "../values.js";
import { notesOf } from "./agents-notes.js";
import { type Call, Calls, definition, type GuardOptions, inputOf } from "./calls.js";

export type { GuardOptions };

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own spelling of "any agent"
type AnyAgent = Agent<any, any>;
type Details = Parameters<FunctionTool["invoke"]>[2];

const guards = new WeakMap<AnyAgent, AgentGuard>();
const guardedAgentTools = new WeakSet<object>();

/**
 * Guards the agent in place, with its clones and every agent that it can hand off to and that has no gate of its own.
 * A later call for the same agent replaces the earlier one.
 */
export function guardAgent<A extends AnyAgent>(gate: Holdshort, agent: A, options: GuardOptions = {}): A {
  cover(agent, new Calls(gate, options), false);
  return agent;
}

/** Gives the gate the conversation of a restored run back. Running the state then wakes the calls that are decided. */
export async function prepareResume<Context, A extends AnyAgent>(state: RunState<Context, A>): Promise<void> {
  const paused = state.getInterruptions();
  const unfinished = new Set<unknown>(paused.map(({ rawItem }) => "callId" in rawItem && rawItem.callId));
  const notes = notesOf(state._context);
  notes.start(state.history.filter((item) => !("callId" in item && unfinished.has(item.callId))));
  notes.instructions = await state.currentAgent.getSystemPrompt(state._context);
  notes.resumed = true;
  // The SDK pauses for unreadable arguments without asking the gate. Once woken, such a call fails.
  for (const item of paused) {
    if (item.rawItem.type === "function_call" && parsed(item.rawItem.arguments) === undefined) state.approve(item);
  }
}

function cover(agent: AnyAgent, calls: Calls, lent: boolean): void {
  const known = guards.get(agent);
  if (known && lent && (!known.lent || known.calls === calls)) return;
  const guard = known ?? new AgentGuard(agent, calls, lent);
  guard.calls = calls;
  guard.lent = lent;
  guards.set(agent, guard);
  for (const tool of agent.tools) guard.canGuard(tool);
  // A restored run starts at the target, without passing through the handoff again.
  for (const target of agent.handoffs) cover(target instanceof Handoff ? target.agent : target, calls, true);
}

/** `lent` means that nobody gave this agent a gate, and it has that of an agent that hands off to it. */
class AgentGuard {
  constructor(
    readonly agent: AnyAgent,
    public calls: Calls,
    public lent: boolean,
  ) {
    const { getAllTools, getEnabledHandoffs, getSystemPrompt, clone, asTool } = agent;
    // The SDK calls these before each turn, so they also cover MCP tools and whatever is added later.
    agent.getAllTools = async (...given) => {
      const tools = await getAllTools.apply(agent, given);
      return tools.map((tool) => (this.canGuard(tool) ? this.#tool(tool, tools) : tool));
    };
    agent.getEnabledHandoffs = async (context) => {
      return (await getEnabledHandoffs.call(agent, context)).map((handoff) => this.#handoff(handoff));
    };
    agent.getSystemPrompt = async (context) => {
      const notes = notesOf(context);
      notes.resumed = false;
      notes.instructions = await getSystemPrompt.call(agent, context);
      return notes.instructions;
    };
    agent.clone = (config) => guardAgent(this.calls.gate, clone.call(agent, config), this.calls.options);
    agent.asTool = ((options: never) => {
      const tool = asTool.call(agent, options);
      guardedAgentTools.add(tool.invoke);
      return tool;
    }) as AnyAgent["asTool"];
    agent.on("agent_start", (context, _, items) => items && notesOf(context).start(items));
    agent.on("agent_tool_end", (context, _, result, { toolCall: call }) => {
      if (call.type === "function_call") notesOf(context).finishCall(call.callId, call.name, call.arguments, result);
    });
  }

  /** Throws for a tool that would run unjudged without the caller's leave. */
  canGuard(tool: Tool): tool is FunctionTool {
    if (tool.type !== "function") {
      this.calls.refuseUnlessListed(tool.name, `it is a ${tool.type}, not a function tool`);
      return false;
    }
    // Only `asTool` gives a tool this method.
    if ("on" in tool && !guardedAgentTools.has(tool.invoke)) {
      this.calls.refuseUnlessListed(tool.name, "its agent was not given to `guardAgent` before `asTool`");
    }
    return true;
  }

  #tool(tool: FunctionTool, all: Tool[]): FunctionTool {
    const { calls } = this;
    const callOf = (context: RunContext, id: string, input: unknown): Call => {
      // Namespaces may repeat a name, and the gate takes the last.
      const offered = [...all.filter((other) => other !== tool), tool];
      const { resumed } = notesOf(context);
      return { id, name: tool.name, input, resumed, context: this.#context(context, offered) };
    };
    // The tool's own time limit is applied further in, so that it leaves out the waiting.
    const guarded: FunctionTool = { ...tool, timeoutMs: undefined };
    guarded.invoke = async (context, text, details) => {
      const call = callOf(context, details?.toolCall?.callId ?? "", parsed(text) ?? text);
      return invoke(calls, tool, call, context, text, details).catch(asRefusal);
    };
    if (calls.options.durable) {
      guarded.needsApproval = async (context, input, id = "") =>
        (await tool.needsApproval(context, input, id)) || calls.isHeld(callOf(context, id, input));
    }
    return guarded;
  }

  #handoff(handoff: Handoff): Handoff {
    const { calls, agent } = this;
    const onInvokeHandoff = async (context: RunContext, text: string) => {
      const payload = parsed(text) ?? text;
      const isEmpty = !text || (isRecord(payload) && Object.keys(payload).length === 0);
      const fields = { ...calls.inRun(this.#context(context, agent.tools)), params: { to: handoff.agentName } };
      const review = await calls.gate.handoff(agent.name, isEmpty ? undefined : payload, fields, { wait: Infinity });
      notesOf(context).handOff(calls.gate.url, review.id, agent.name);
      const target = await handoff.onInvokeHandoff(context, text);
      cover(target, calls, true);
      return target;
    };
    return handoff.clone({ onInvokeHandoff });
  }

  #context(context: RunContext, offered: Tool[]): Step {
    const functions = offered.filter((tool) => tool.type === "function");
    const tools = functions.map((tool) => definition(tool.name, tool.description, tool.parameters));
    return { ...notesOf(context).context(this.agent.name, this.calls.gate.url), tools };
  }
}

async function invoke(
  calls: Calls,
  tool: FunctionTool,
  call: Call,
  runContext: RunContext,
  text: string,
  details: Details,
) {
  // An agent that is used as a tool is invoked again when its own run resumes.
  const review = await calls.permit(call, details?.signal, Boolean(details?.resumeState));
  const input = review.edited ? asText(inputOf(call, review)) : text;
  const work = () => invokeFunctionTool({ tool, runContext, input, details });
  const result = await runAllowed(calls.gate, review, details?.signal, work);
  return review.edited ? withNote(asText(result), review) : result;
}

/** What the model gets in place of a result. Throws when the run has to end. */
function asRefusal(error: unknown): string {
  if (error instanceof ToolRejected && error.decision !== "terminate") return error.message;
  throw error;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
