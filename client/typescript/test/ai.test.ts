import assert from "node:assert/strict";
import {
  generateText,
  isStepCount,
  type ModelMessage,
  streamText,
  ToolLoopAgent,
  type ToolSet,
  tool,
  toolSearch,
} from "ai";
import type { MockLanguageModelV4 } from "ai/test";
import { z } from "zod";
import { guardTools, isTerminated, releaseDecided } from "../src/adapters/ai.js";
import { openApprovals, partsOf } from "../src/adapters/ai-messages.js";
import { INSTRUCTIONS, keepsThePromises, type Outcome, type Setup } from "./adapter-promises.js";
import { aiModel, type Turns } from "./models.js";
import { eventually, REQUEST, recorder, refund, scenario } from "./support.js";

const inputSchema = z.object({ order_id: z.string(), amount: z.number() });
const stopWhen = [isStepCount(20), isTerminated];

function readBy(model: MockLanguageModelV4): Outcome["read"] {
  const prompt = [...model.doGenerateCalls, ...model.doStreamCalls].at(-1)?.prompt ?? [];
  const results = partsOf(prompt as ModelMessage[]).filter((part) => part.type === "tool-result");
  return Object.fromEntries(results.map((part) => [part.toolCallId, JSON.stringify(part.output)]));
}

const unansweredApprovals = (messages: ModelMessage[]) => openApprovals(messages).filter(({ answered }) => !answered);

function approveAll(messages: ModelMessage[]): void {
  const content = unansweredApprovals(messages).map(({ request: { approvalId } }) => {
    return { type: "tool-approval-response" as const, approvalId, approved: true };
  });
  messages.push({ role: "tool", content });
}

async function runAgent(streamed: boolean, setup: Setup): Promise<Outcome> {
  const { gate, name, execute, turns, signal, saved, forged, ...options } = setup;
  const model = aiModel(turns.map((turn) => turn.map((amount) => [`call-${amount}`, name, refund(amount)])));
  const own = { [name]: tool({ description: "Refunds.", inputSchema, execute }) };
  const tools = guardTools(gate, own, { ...options, instructions: INSTRUCTIONS });
  const messages: ModelMessage[] = saved ? JSON.parse(saved) : [{ role: "user", content: REQUEST }];
  if (forged) approveAll(messages);
  if (!(await releaseDecided(tools, messages))) return { read: {}, saved };

  const settings = { model, tools, messages, stopWhen, instructions: INSTRUCTIONS, abortSignal: signal };
  const errors: unknown[] = [];
  const result = streamed
    ? streamText({ ...settings, onError: ({ error }) => void errors.push(error) })
    : await generateText(settings);
  const steps = await Promise.resolve(result.steps).finally(() => assert.ifError(errors[0]));
  if (isTerminated({ steps })) throw steps.at(-1)?.content.find((part) => part.type === "tool-error")?.error;
  messages.push(...(await result.responseMessages));
  return { read: readBy(model), saved: unansweredApprovals(messages).length ? JSON.stringify(messages) : undefined };
}

keepsThePromises("generateText", (setup) => runAgent(false, setup));
keepsThePromises("streamText", (setup) => runAgent(true, setup));

async function generate(tools: ToolSet, turns: Turns, more = {}) {
  const model = aiModel(turns);
  const result = await generateText({ model, tools, stopWhen, prompt: REQUEST, ...more });
  return { result, read: readBy(model) };
}

scenario("toolApproval does not override the gate, in a ToolLoopAgent either", async (desk) => {
  const { ran, execute } = recorder();
  const tools = guardTools(desk.gate(), { create_refund: tool({ inputSchema, execute }) });
  const model = aiModel([[["a", "create_refund", refund(20000)]], [["b", "create_refund", refund(40)]]]);

  await new ToolLoopAgent({ model, tools, toolApproval: () => "approved" }).generate({ prompt: REQUEST });

  assert.deepEqual(ran, [refund(40)]);
});

scenario("an approval does not cover arguments that were changed in the saved run", async (desk) => {
  const { ran, execute } = recorder();
  const gate = desk.gate();
  const tools = guardTools(gate, { create_refund: tool({ inputSchema, execute }) }, { durable: true });

  await gate.run({ runId: desk.runId }, async () => {
    const { result } = await generate(tools, [[["a", "create_refund", refund(900)]]]);
    await desk.decide("allow");
    const messages = JSON.parse(JSON.stringify(result.responseMessages).replaceAll('"amount":900', '"amount":20000'));
    approveAll(messages);
    assert.match((await generate(tools, [], { prompt: undefined, messages })).read.a ?? "", /huge-refund/);
  });

  assert.deepEqual(ran, []);
});

scenario("a tool's own approval is left to the application, and a reused id is a new call", async (desk) => {
  const { ran, execute } = recorder();
  const gate = desk.gate();
  const own = {
    create_refund: tool({ inputSchema, execute }),
    ask: tool({ inputSchema, execute, needsApproval: true }),
  };
  const tools = guardTools(gate, own, { durable: true });
  const again: Turns[number] = [["a", "create_refund", refund(40)]];

  await gate.run({ runId: desk.runId }, async () => {
    const { result } = await generate(tools, [again, again, [["b", "ask", refund(41)]]]);
    const messages = [...result.responseMessages];
    await releaseDecided(tools, messages);
    assert.equal(unansweredApprovals(messages).length, 1);
  });

  assert.deepEqual(ran, [refund(40), refund(40)]);
});

scenario("tools that cannot be gated are refused, unless they are listed", async (desk) => {
  const outputSchema = z.string();
  const hosted = { type: "provider", id: "some.search", args: {}, isProviderExecuted: true, inputSchema, outputSchema };
  const tools = { hosted, in_browser: tool({ inputSchema, outputSchema }), finder: toolSearch() } as ToolSet;

  for (const [name, each] of Object.entries(tools)) {
    assert.throws(() => guardTools(desk.gate(), { [name]: each }), new RegExp(`cannot guard ${name}`));
  }
  assert.deepEqual(guardTools(desk.gate(), tools, { unguarded: Object.keys(tools) }), tools);
});

scenario("what a schema has transformed is judged as it will run", async (desk) => {
  const { ran, execute } = recorder<{ amount: bigint }>();
  const transforming = z.object({ amount: z.string().transform((hundreds) => BigInt(hundreds) * 100n) });
  const tools = guardTools(desk.gate(), { create_refund: tool({ inputSchema: transforming, execute }) });

  const { read } = await generate(tools, [
    [
      ["a", "create_refund", { amount: "200" }],
      ["b", "create_refund", { amount: "2" }],
    ],
  ]);

  assert.match(read.a ?? "", /huge-refund/);
  assert.deepEqual(ran, [{ amount: 200n }]);
});

scenario("an edit must pass the tool's own checks, and is explained after toModelOutput", async (desk) => {
  const { ran, execute } = recorder([1, 2]);
  const create_refund = tool({
    inputSchema: inputSchema.refine(({ amount }) => amount !== 13),
    execute,
    toModelOutput: ({ input, output }) => ({ type: "text", value: `Paid ${input.amount} in ${output}.` }),
  });
  const tools = guardTools(desk.gate(), { create_refund });

  const run = generate(tools, [
    [
      ["a", "create_refund", refund(901)],
      ["b", "create_refund", refund(902)],
    ],
  ]);
  await desk.decide("edit", { amount: 901, edits: { amount: 13 } });
  await desk.decide("edit", { amount: 902, edits: { amount: 30 } });
  const { read } = await run;

  assert.deepEqual(ran, [refund(30)]);
  assert.match(read.a ?? "", /cannot take/);
  assert.match(read.b ?? "", /Paid 30 in 1,2.*A person edited/);
});

scenario("a generator's last value is judged, and a subagent's calls have a parent", async (desk) => {
  const gate = desk.gate();
  const inner = guardTools(gate, { create_refund: tool({ inputSchema, execute: recorder().execute }) });
  const delegate = tool({
    inputSchema: z.object({}),
    async *execute() {
      yield "Working.";
      await generate(inner, [[["b", "create_refund", refund(40)]]]);
      yield "Finished.";
    },
  });

  const { read } = await generate(guardTools(gate, { delegate }), [[["a", "delegate", {}]]]);

  const [outer, nested] = desk.asked();
  assert.equal(nested?.body.parent, outer?.reply?.id);
  assert.equal(desk.asked("after_tool_call").at(-1)?.body.result, "Finished.");
  assert.match(read.a ?? "", /Finished/);
});

scenario("a stream stays in its run when it is read outside it", async (desk) => {
  const gate = desk.gate();
  const tools = guardTools(gate, { create_refund: tool({ inputSchema, execute: recorder().execute }) });
  const model = aiModel([[["a", "create_refund", refund(40)]], [["b", "create_refund", refund(41)]]]);

  await gate.run({ runId: desk.runId }, () => streamText({ model, tools, stopWhen, prompt: REQUEST })).consumeStream();

  assert.deepEqual(
    desk.asked().map(({ body }) => body.run_id),
    [desk.runId, desk.runId],
  );
});

scenario("an edit goes through a schema that transforms, or is refused", async (desk) => {
  const { ran, execute } = recorder<object>();
  const transforming = z.object({
    to: z.string().transform((names) => names.split(",")),
    cents: z.number().transform((dollars) => dollars * 100),
    limit: z.number().default(10),
  });
  const needsApproval = ({ limit }: { limit: number }) => limit === 99;
  const tools = guardTools(desk.gate(), { held_note: tool({ inputSchema: transforming, needsApproval, execute }) });
  const afterEdit = async (edits: object) => {
    const run = generate(tools, [[["a", "held_note", { to: "a,b", cents: 9, limit: 900 }]]]);
    await desk.decide("edit", { edits });
    return (await run).read.a ?? "";
  };

  for (const edits of [{ limmit: 5 }, { limit: "5" }, { cents: 5 }, { to: null }, { limit: 99 }]) {
    assert.match(await afterEdit(edits), /was not run.*cannot take/);
  }
  await afterEdit({ limit: 5 });
  await afterEdit({ limit: null });

  assert.deepEqual(
    ran,
    [5, 10].map((limit) => ({ to: ["a", "b"], cents: 900, limit })),
  );
});

scenario("a saved call resumes despite dates, random defaults and a user who spoke meanwhile", async (desk) => {
  const { ran, execute } = recorder<object>();
  const gate = desk.gate();
  const transforming = z.object({
    at: z.string().transform((day) => new Date(day)),
    cents: z.number().transform((dollars) => dollars * 100),
    key: z.number().default(Math.random),
    limit: z.number(),
  });
  const tools = guardTools(gate, { held_note: tool({ inputSchema: transforming, execute }) }, { durable: true });

  await gate.run({ runId: desk.runId }, async () => {
    const { result } = await generate(tools, [[["a", "held_note", { at: "2030-01-02", cents: 9, limit: 1 }]]]);
    const messages = JSON.parse(JSON.stringify([...result.responseMessages, { role: "user", content: "Any news?" }]));
    await desk.decide("edit", { edits: { limit: 2 } });
    assert(await releaseDecided(tools, messages));
    await generate(tools, [], { prompt: undefined, messages });
  });

  assert.deepEqual(ran, [{ ...desk.asked()[0]?.body.params, at: new Date("2030-01-02"), limit: 2 }]);
});

scenario("aborting a durable run while it first asks withdraws the call", async (desk) => {
  for (const streamed of [false, true]) {
    const [gate, stop] = [desk.gate(), new AbortController()];
    desk.fault = () => Boolean(stop.abort());
    const setup = { gate, name: "create_refund", execute: recorder().execute, turns: [[900]], signal: stop.signal };

    await gate
      .run({ runId: desk.runId + streamed }, () => runAgent(streamed, { ...setup, durable: true }))
      .catch(() => {});
  }

  await eventually(async () => (await desk.held()).filter(({ withdrawn }) => withdrawn).length === 2);
});

scenario("an instance is judged by its fields, whatever the other tools' schemas", async (desk) => {
  const { ran, execute } = recorder<object>();
  class Order {
    constructor(readonly amount: number) {}
  }
  const tools = guardTools(desk.gate(), {
    create_refund: tool({ inputSchema: inputSchema.transform(({ amount }) => new Order(amount)), execute }),
    inactive: tool({ inputSchema: z.object({ day: z.date() }), execute }),
  });

  const turns: Turns = [20000, 40].map((amount) => [[`call-${amount}`, "create_refund", refund(amount)]]);
  const { read } = await generate(tools, turns, { activeTools: ["create_refund"] });

  assert.match(read["call-20000"] ?? "", /huge-refund/);
  assert.deepEqual(ran, [new Order(40)]);
});
