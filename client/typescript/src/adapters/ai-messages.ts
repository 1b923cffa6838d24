/** Reading the messages of the Vercel AI SDK. */

import type { ModelMessage, ToolApprovalRequest, ToolCallPart, ToolResultPart } from "ai";
import { asText } from "../values.js";
import { callMessage, resultMessage, textOf } from "./calls.js";

type Part = Exclude<ModelMessage["content"], string>[number];

export function partsOf(messages: ModelMessage[]): Part[] {
  return messages.flatMap(({ content }): Part[] =>
    typeof content === "string" ? [{ type: "text", text: content }] : content,
  );
}

/** In OpenAI's chat format, which the gate reads. */
export function asChat(messages: ModelMessage[]): object[] {
  const chat = [];
  for (const message of messages) {
    const parts = partsOf([message]);
    const text = textOf(parts.filter((part) => part.type === "text"));
    if (text) chat.push({ role: message.role, content: text });
    for (const part of parts) {
      if (part.type === "tool-call") chat.push(callMessage(part.toolCallId, part.toolName, part.input));
      if (part.type === "tool-result")
        chat.push(resultMessage(part.toolCallId, outputText(part.output, part.toolName)));
    }
  }
  return chat;
}

export function outputText(output: ToolResultPart["output"], tool: string): string {
  // The gate knows a call that never ran by these opening words.
  const notRun = `The call to ${tool} was not run.`;
  if (output.type === "execution-denied") return `${notRun} ${output.reason ?? ""}`;
  if (output.type === "content") return textOf(output.value);
  const text = asText(output.value);
  if (!output.type.startsWith("error")) return text;
  return text.includes(notRun) ? text.slice(text.indexOf(notRun)) : `Error: ${text}`;
}

/** `inputSchemaInput` is what the model wrote, if the schema changed it. */
type Approval = {
  request: ToolApprovalRequest & { inputSchemaInput?: unknown };
  call: ToolCallPart;
  answered: boolean;
};

/** The approvals of calls that have no result yet. */
export function openApprovals(messages: ModelMessage[]): Approval[] {
  const calls = new Map<string, ToolCallPart>();
  let open: Approval[] = [];
  for (const part of partsOf(messages)) {
    if (part.type === "tool-call") calls.set(part.toolCallId, part);
    if (part.type === "tool-result") open = open.filter(({ call }) => call.toolCallId !== part.toolCallId);
    if (part.type === "tool-approval-request") {
      const call = calls.get(part.toolCallId);
      if (call) open.push({ request: part, call, answered: false });
    }
    if (part.type === "tool-approval-response") {
      for (const approval of open) approval.answered ||= approval.request.approvalId === part.approvalId;
    }
  }
  return open;
}

/** The SDK allows nothing between a call and its result, so what was said meanwhile goes before the call. */
export function moveInterjections(messages: ModelMessage[]): void {
  const paused = messages.splice(messages.findLastIndex(({ role }) => role === "assistant"));
  const isSpoken = ({ role }: ModelMessage) => role === "user" || role === "system";
  messages.push(...paused.filter(isSpoken), ...paused.filter((message) => !isSpoken(message)));
}
