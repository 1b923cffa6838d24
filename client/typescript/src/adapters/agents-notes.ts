/** The conversation of an OpenAI Agents run, which the SDK shows to listeners but not to tools. */

import { randomUUID } from "node:crypto";
import { type AgentInputItem, getCurrentSpan, type RunContext } from "@openai/agents";
import type { Step } from "../review.js";
import { currentDelegation, type Delegation } from "../runs.js";
import { callMessage, resultMessage, textOf } from "./calls.js";

// The server follows a chain of 32, and tools that run agents need some of that.
const MOST_HANDOFFS = 20;

/** The notes of the runs that share a context. */
class Shelf {
  last = new Notes();
  readonly byAgentSpan = new WeakMap<object, Notes>();
  readonly betweenAgents: Notes[] = [];
}

// By the call that they are made under too, since an agent that is used as a tool shares its caller's context.
const shelves = new WeakMap<object, Map<Delegation | undefined, Shelf>>();

/** Only its agent's span tells a run from another, traced or not. A new one that is not `starting` has resumed. */
export function notesOf(
  context: RunContext,
  { span = getCurrentSpan(), starting = false, leaving = false } = {},
): Notes {
  const byCall = shelves.get(context) ?? new Map<Delegation | undefined, Shelf>();
  const shelf = byCall.get(currentDelegation()) ?? new Shelf();
  shelves.set(context, byCall.set(currentDelegation(), shelf));

  while (span && span.spanData.type !== "agent") span = span.previousSpan ?? null;
  const key = span?.spanData ?? {}; // the SDK copies spans, but not their data
  const notes = starting ? (shelf.betweenAgents.shift() ?? new Notes()) : (shelf.byAgentSpan.get(key) ?? shelf.last);
  shelf.byAgentSpan.set(key, notes);
  shelf.last = notes;
  if (leaving) shelf.betweenAgents.push(notes);
  return notes;
}

export class Notes {
  /** Until a model is asked, any call is one from a saved run. */
  resumed = true;
  instructions: string | undefined;
  /** By id, the calls that the run paused for and that have not started since. */
  readonly paused = new Map<string, { name: string; input: unknown }>();
  /** What the model is to know, and no result had room for. */
  readonly asides: string[] = [];
  readonly #runId = randomUUID();
  #messages: object[] | undefined;
  #handoffs: { server: string; id: string; sender: string }[] = [];

  start(items: AgentInputItem[]): void {
    this.#messages = items.flatMap(asChat);
    this.paused.clear();
  }

  /** Without its start, none of the conversation is sent: the gate would take what is missing for invented. */
  finishCall(id: string, name: string, input: string, result: string): void {
    this.#messages?.push(callMessage(id, name, input), resultMessage(id, result));
  }

  handOff(server: string, id: string, sender: string): void {
    if (id) this.#handoffs = [...this.#leadingTo(sender).slice(0, MOST_HANDOFFS - 1), { server, id, sender }];
  }

  context(agent: string, server: string): Step {
    const system = this.instructions ? [{ role: "system", content: this.instructions }] : [];
    return {
      run_id: this.#runId,
      messages: this.#messages && [...system, ...this.#messages],
      parent: this.#leadingTo(agent).findLast((handoff) => handoff.server === server)?.id,
    };
  }

  /** Work that comes back to an agent is its own again. */
  #leadingTo(agent: string) {
    const left = this.#handoffs.findIndex((handoff) => handoff.sender === agent);
    return left < 0 ? this.#handoffs : this.#handoffs.slice(0, left);
  }
}

function asChat(item: AgentInputItem): object[] {
  if (item.type === "function_call") return [callMessage(item.callId, item.name, item.arguments)];
  if (item.type === "function_call_result") return [resultMessage(item.callId, textOf(item.output))];
  return "role" in item && "content" in item ? [{ role: item.role, content: textOf(item.content) }] : [];
}
