/**
 * OpenAI Agents JS: function tools, MCP tools and handoffs. The gate sits inside each tool's `invoke`, since a
 * guardrail can neither edit a call nor see it aborted. The SDK's own approvals only pause a durable run.
 */

import { type FunctionTool, Handoff, type RunContext, type RunState, type Tool } from "@openai/agents";
import { Agent } from "@openai/agents-core";
import { HoldshortError } from "../errors.js";
import type { Holdshort } from "../gate.js";
import type { Step } from "../review.js";
import { isRecord } from "../values.js";
import { notesOf } from "./agents-notes.js";
import { dropStaleApprovalsOnSave } from "./agents-saving.js";
import { type AnyAgent, parsedOrText, ToolGuard } from "./agents-tools.js";
import { Calls, definition, type GuardOptions } from "./calls.js";

export type { GuardOptions };

const guards = new WeakMap<AnyAgent, AgentGuard>();
const guardedAgentTools = new WeakSet<object>();
dropStaleApprovalsOnSave(guards);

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
  const notes = notesOf(state._context, { span: state._currentAgentSpan });
  notes.start(state.history.filter((item) => !("callId" in item && unfinished.has(item.callId))));
  notes.instructions = await state.currentAgent.getSystemPrompt(state._context);
  notes.resumed = true;
  for (const { agent, rawItem: call } of paused) {
    if (agent !== state.currentAgent || call.type !== "function_call") continue;
    notes.paused.set(call.callId, { name: call.name, input: parsedOrText(call.arguments) });
  }
}

function cover(agent: AnyAgent, calls: Calls, lent: boolean): void {
  // Another copy of the SDK keeps its tools' schemas to itself, and their own approvals would be asked wrongly.
  if (!(agent instanceof Agent)) {
    throw new HoldshortError("Load one copy of @openai/agents, and import or require it as you do holdshort-client.");
  }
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
      return tools.map((tool) => (this.canGuard(tool) ? this.#tool(tool, tools).guarded() : tool));
    };
    agent.getEnabledHandoffs = async (context) => {
      return (await getEnabledHandoffs.call(agent, context)).map((handoff) => this.#handoff(handoff));
    };
    agent.getSystemPrompt = async (context) => {
      const notes = notesOf(context);
      // The model is asked only once every paused call has started or been rejected.
      if (notes.paused.size > 0) await this.#withdrawRejected(context, await getAllTools.call(agent, context));
      notes.resumed = false;
      notes.instructions = await getSystemPrompt.call(agent, context);
      return notes.asides.length > 0 ? [notes.instructions, ...notes.asides].join("\n\n") : notes.instructions;
    };
    agent.clone = (config) => guardAgent(this.calls.gate, clone.call(agent, config), this.calls.options);
    agent.asTool = ((options: never) => {
      const tool = asTool.call(agent, options);
      guardedAgentTools.add(tool.invoke);
      return tool;
    }) as AnyAgent["asTool"];
    agent.on("agent_start", (context, _, items) => items && notesOf(context, { starting: true }).start(items));
    agent.on("agent_tool_start", (context, _, { toolCall: call }) => {
      if (call.type === "function_call") notesOf(context).paused.delete(call.callId);
    });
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

  #tool(tool: FunctionTool, all: Tool[]): ToolGuard {
    // Namespaces may repeat a name, and the gate takes the last.
    const offered = [...all.filter((other) => other !== tool), tool];
    return new ToolGuard(this.calls, this.agent, tool, (context) => this.#context(context, offered));
  }

  async #withdrawRejected(context: RunContext, tools: Tool[]): Promise<void> {
    const { paused } = notesOf(context);
    for (const [id, { name, input }] of paused) {
      const tool = tools.find((tool) => tool.name === name);
      if (tool?.type !== "function") continue;
      const withdrawal = this.#tool(tool, tools).withdraw(context, id, input);
      await withdrawal.catch(() => {}); // if this fails, the review's deadline ends it
    }
    paused.clear();
  }

  #handoff(handoff: Handoff): Handoff {
    const { calls, agent } = this;
    const onInvokeHandoff = async (context: RunContext, text: string) => {
      const payload = parsedOrText(text);
      const isEmpty = !text || (isRecord(payload) && Object.keys(payload).length === 0);
      const fields = { ...calls.inRun(this.#context(context, agent.tools)), params: { to: handoff.agentName } };
      const review = await calls.gate.handoff(agent.name, isEmpty ? undefined : payload, fields, { wait: Infinity });
      const target = await handoff.onInvokeHandoff(context, text);
      cover(target, calls, true);
      notesOf(context, { leaving: true }).handOff(calls.gate.url, review.id, agent.name);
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
