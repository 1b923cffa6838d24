/** The conversation of an OpenAI Agents run, which the SDK shows to listeners but not to tools. */

import { randomUUID } from "node:crypto";
import type { AgentInputItem, RunContext } from "@openai/agents";
import type { Step } from "../review.js";
import { currentDelegation, type Delegation } from "../runs.js";
import { callMessage, resultMessage, textOf } from "./calls.js";

// The server follows a chain of 32, and tools that run agents need some of that.
const MOST_HANDOFFS = 20;

const notes = new WeakMap<object, Map<Delegation | undefined, Notes>>();

/** By the call that they are made under too, since an agent that is used as a tool shares its caller's context. */
export function notesOf(context: RunContext): Notes {
  const byCall = notes.get(context) ?? new Map<Delegation | undefined, Notes>();
  const found = byCall.get(currentDelegation()) ?? new Notes();
  notes.set(context, byCall.set(currentDelegation(), found));
  return found;
}

export class Notes {
  /** Until a model is asked, any call is one from a saved run. */
  resumed = true;
  instructions: string | undefined;
  readonly #runId = randomUUID();
  #messages: object[] | undefined;
  #handoffs: { server: string; id: string; sender: string }[] = [];

  start(items: AgentInputItem[]): void {
    this.#messages = items.flatMap(asChat);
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
