/** Each framework's own scripted model. It makes the calls turn by turn, and then stops. */

import { setTracingDisabled } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";

setTracingDisabled(true);

export type Turns = [id: string, name: string, input: unknown][][];

const asText = (input: unknown) => (typeof input === "string" ? input : JSON.stringify(input));

export function agentsModel(turns: Turns): ScriptedModel {
  const script = turns.map((turn) =>
    turn.map(([callId, name, input]) => functionCall(name, asText(input), { callId })),
  );
  return new ScriptedModel([...script, [assistantMessage("Done.")]]);
}

export function aiModel(turns: Turns): MockLanguageModelV4 {
  const usage = {
    inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 1, text: 1, reasoning: 0 },
  };
  const replies = [...turns, []].map((turn) => ({
    content: turn.map(([toolCallId, toolName, input]) => {
      return { type: "tool-call" as const, toolCallId, toolName, input: asText(input) };
    }),
    finishReason: { unified: turn.length ? ("tool-calls" as const) : ("stop" as const), raw: undefined },
    usage,
    warnings: [],
  }));
  const doStream = replies.map(({ content, finishReason }) => ({
    stream: convertArrayToReadableStream([...content, { type: "finish" as const, finishReason, usage }]),
  }));
  return new MockLanguageModelV4({ doGenerate: replies, doStream });
}
