/** When a call wakes without `state.approve`, the SDK keeps its request for approval, and cannot restore such a run. */

import { type RunItem, RunState } from "@openai/agents";

/** On the prototype, since the state of an agent that is used as a tool is saved out of our sight. */
export function dropStaleApprovalsOnSave(guarded: { has(agent: object): boolean }): void {
  const { toJSON } = RunState.prototype;
  RunState.prototype.toJSON = function (...given) {
    const items = this._generatedItems;
    for (const item of [...items]) {
      if (item.type !== "tool_approval_item" || !guarded.has(item.agent)) continue;
      const at = items.indexOf(item);
      if (!items.slice(at).some((later) => answers(later, item))) continue;
      items.splice(at, 1);
      this.rewindTurnPersistence(1); // as the SDK does, so that a session misses nothing
    }
    return toJSON.apply(this, given);
  };
}

function answers({ rawItem: result }: RunItem, { rawItem: call }: RunItem): boolean {
  return result?.type === "function_call_result" && call?.type === "function_call" && result.callId === call.callId;
}
