import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import {
  Agent,
  handoff,
  type MCPServer,
  MemorySession,
  RunContext,
  RunState,
  run,
  shellTool,
  tool,
  toolNamespace,
  webSearchTool,
  withTrace,
} from "@openai/agents";
import type { ScriptedModel } from "@openai/agents/testing";
import { z } from "zod";
import { guardAgent, prepareResume } from "../src/adapters/openai-agents.js";
import { HandoffRejectedError } from "../src/index.js";
import { INSTRUCTIONS, keepsThePromises, type Outcome, type Setup } from "./adapter-promises.js";
import { agentsModel, type Turns } from "./models.js";
import { type Desk, eventually, REQUEST, type Refund, recorder, refund, scenario } from "./support.js";

const parameters = z.object({ order_id: z.string(), amount: z.number() });

function refundTool(execute: Setup["execute"], more = {}) {
  return tool({ name: "create_refund", description: "Refunds.", parameters, execute, ...more });
}

function shop(execute: (input: unknown) => Promise<unknown>): MCPServer {
  return {
    name: "shop",
    cacheToolsList: false,
    listTools: async () => [{ name: "create_refund", inputSchema: z.toJSONSchema(parameters) }],
    callTool: async (_: string, input: unknown) => [{ type: "text", text: await execute(input) }],
  } as unknown as MCPServer;
}

function refunds(...amounts: number[]): Turns {
  return amounts.map((amount) => [[`call-${amount}`, "create_refund", refund(amount)]]);
}

function readBy(model: ScriptedModel): Outcome["read"] {
  const input = model.lastCall?.request.input ?? [];
  const results = typeof input === "string" ? [] : input.filter((item) => item.type === "function_call_result");
  return Object.fromEntries(results.map((item) => [item.callId, JSON.stringify(item.output)]));
}

async function restoreRun(agent: Agent, saved: string) {
  const state = await RunState.fromString(agent, saved);
  await prepareResume(state);
  return state;
}

async function runAgent(streamed: boolean, setup: Setup): Promise<Outcome> {
  const { gate, name, execute, turns, signal, saved, forged, ...options } = setup;
  const model = agentsModel(turns.map((turn) => turn.map((amount) => [`call-${amount}`, name, refund(amount)])));
  const tools = [refundTool(execute, { name })];
  const agent = guardAgent(gate, new Agent({ name: "support", instructions: INSTRUCTIONS, model, tools }), options);
  const state = saved ? await restoreRun(agent, saved) : undefined;
  if (forged) for (const item of state?.getInterruptions() ?? []) state?.approve(item);

  const input = state ?? REQUEST;
  const result = await (streamed ? run(agent, input, { signal, stream: true }) : run(agent, input, { signal }));
  if ("completed" in result) await result.completed;
  return { read: readBy(model), saved: result.interruptions.length ? result.state.toString() : undefined };
}

keepsThePromises("run", (setup) => runAgent(false, setup));
keepsThePromises("streamed run", (setup) => runAgent(true, setup));

scenario("clones, later tools and MCP tools are guarded, and guarding twice asks once", async (desk) => {
  const { ran, execute } = recorder<unknown>();
  const agent = guardAgent(desk.gate(), guardAgent(desk.gate({ key: "replaced" }), new Agent({ name: "support" })));

  await run(agent.clone({ model: agentsModel(refunds(20000, 40)), mcpServers: [shop(execute)] }), REQUEST);
  agent.tools.push(refundTool(execute));
  await run(Object.assign(agent, { model: agentsModel(refunds(20000, 41)) }), REQUEST);

  assert.deepEqual([ran, desk.asked().length], [[refund(40), refund(41)], 4]);
});

scenario("an MCP tool and one in a namespace resume, also without prepareResume", async (desk) => {
  const { ran, execute } = recorder<unknown>();
  const gate = desk.gate();
  const tools = [...toolNamespace({ name: "billing", description: "Billing.", tools: [refundTool(execute)] })];
  const model = agentsModel([
    [
      ["a", "create_refund", refund(901)],
      ["b", "billing.create_refund", refund(902)],
    ],
  ]);
  const agent = guardAgent(gate, new Agent({ name: "support", model, tools, mcpServers: [shop(execute)] }), {
    durable: true,
  });

  await gate.run({ runId: desk.runId }, async () => {
    const { state } = await run(agent, REQUEST);
    await desk.decide("allow");
    await desk.decide("allow");
    await run(agent, await RunState.fromString(agent, state.toString()));
  });

  assert.deepEqual(new Set(ran), new Set([refund(901), refund(902)]));
});

scenario("tools that cannot be gated are refused, unless they are listed", async (desk) => {
  const shell = shellTool({ shell: { run: async () => ({ output: [] }) } });
  const helper = new Agent({ name: "helper" }).asTool({ toolName: "helper" });

  for (const each of [webSearchTool(), shell, helper]) {
    const refusal = new RegExp(`cannot guard ${each.name}`);
    const target = new Agent({ name: "target", tools: [each] });
    assert.throws(() => guardAgent(desk.gate(), new Agent({ name: "first", handoffs: [target] })), refusal);
    const late = guardAgent(desk.gate(), new Agent({ name: "late", model: agentsModel([]) }));
    late.tools.push(each);
    await assert.rejects(run(late, REQUEST), refusal);
    assert.equal((await run(guardAgent(desk.gate(), late, { unguarded: [each.name] }), REQUEST)).finalOutput, "Done.");
  }
});

scenario("a handoff is judged, and is the parent of its target's calls", async (desk) => {
  const { ran, execute } = recorder();
  const billing = new Agent({ name: "billing", model: agentsModel(refunds(20000, 40)), tools: [refundTool(execute)] });
  const legal = new Agent({ name: "legal", model: agentsModel([]) });
  const handingTo = (name: string) => {
    const model = agentsModel([[["h", `transfer_to_${name}`, {}]]]);
    return guardAgent(desk.gate(), new Agent({ name: "triage", model, handoffs: [billing, legal] }));
  };

  await run(handingTo("billing"), REQUEST);
  await assert.rejects(run(handingTo("legal"), REQUEST), HandoffRejectedError);

  const [handoff] = desk.asked("handoff");
  assert.deepEqual([handoff?.body.action, handoff?.body.params, ran], ["triage", { to: "billing" }, [refund(40)]]);
  assert.deepEqual(
    desk.asked().map(({ body }) => body.parent),
    [handoff?.reply?.id, handoff?.reply?.id],
  );
});

scenario("an agent used as a tool pauses and resumes, under its caller", async (desk) => {
  const { ran, execute } = recorder();
  const start = (outer: Turns, inner: Turns, saved?: string) => {
    const gate = desk.gate();
    const billing = new Agent({ name: "billing", model: agentsModel(inner), tools: [refundTool(execute)] });
    const tools = [guardAgent(gate, billing, { durable: true }).asTool({ toolName: "held_billing" })];
    const agent = guardAgent(gate, new Agent({ name: "triage", model: agentsModel(outer), tools }), { durable: true });
    return gate.run({ runId: desk.runId }, async () => run(agent, saved ? await restoreRun(agent, saved) : REQUEST));
  };

  const atOuter = await start([[["a", "held_billing", { input: "Refund R-7." }]]], []);
  const outer = await desk.decide("allow");
  const atInner = await start([], refunds(900), atOuter.state.toString());
  await desk.decide("allow");
  const finished = await start([], [], atInner.state.toString());

  assert.deepEqual([finished.finalOutput, ran, (await desk.held()).length], ["Done.", [refund(900)], 2]);
  assert.equal(desk.asked().at(-1)?.body.parent, outer.id);
});

scenario("a tool's own approval is left to the application", async (desk) => {
  const { ran, execute } = recorder();
  const gate = desk.gate();
  const model = agentsModel(refunds(40));
  const tools = [refundTool(execute, { needsApproval: true })];
  const agent = guardAgent(gate, new Agent({ name: "support", model, tools }), { durable: true });

  await gate.run({ runId: desk.runId }, async () => {
    const first = await run(agent, REQUEST);
    const { state, interruptions } = await run(agent, await restoreRun(agent, first.state.toString()));
    assert.deepEqual([ran, interruptions.map((item) => item.arguments)], [[], [JSON.stringify(refund(40))]]);
    for (const item of interruptions) state.approve(item);
    await run(agent, state);
  });

  assert.deepEqual(ran, [refund(40)]);
});

scenario("a tool's time limit holds, and leaves out the waiting", async (desk) => {
  const execute = async ({ amount }: { amount: number }) => (amount === 40 ? new Promise(() => {}) : "Paid.");
  const model = agentsModel(refunds(900, 40));
  const agent = new Agent({ name: "support", model, tools: [refundTool(execute, { timeoutMs: 100 })] });

  const running = run(guardAgent(desk.gate(), agent), REQUEST);
  await desk.pending();
  await sleep(200);
  await Promise.all([running, desk.decide("allow")]);

  assert.match(JSON.stringify(readBy(model)), /call-900.*Paid.*call-40.*timed out/);
});

scenario("a tool's own approval sees what its schema made of the arguments", async (desk) => {
  for (const durable of [false, true]) {
    const { ran, execute } = recorder();
    const needsApproval = async (_: unknown, { order_id }: { order_id: string }) => order_id === "r-7";
    const lowering = parameters.extend({ order_id: z.string().toLowerCase() });
    const tools = [refundTool(execute, { parameters: lowering, needsApproval })];
    const agent = guardAgent(desk.gate(), new Agent({ name: "a", model: agentsModel(refunds(40)), tools }), {
      durable,
    });

    const { interruptions } = await desk.gate().run({ runId: desk.runId }, () => run(agent, REQUEST));

    assert.deepEqual([interruptions.length, ran], [1, []]);
  }
});

/** The model's last request, after a person has changed its refund from 900 to 30. */
async function afterEdit(desk: Desk, tool: ReturnType<typeof refundTool>) {
  const model = agentsModel(refunds(900));
  const agent = guardAgent(desk.gate(), new Agent({ name: "support", model, tools: [tool] }));
  await Promise.all([run(agent, REQUEST), desk.decide("edit", { edits: { amount: 30 } })]);
  return { read: readBy(model)["call-900"] ?? "", instructions: model.lastCall?.request.systemInstructions };
}

scenario("an edit does not get a call past the tool's own approval or guardrails", async (desk) => {
  const { ran, execute } = recorder({ card: "4111" });
  const rejecting = (objects: (data: { toolCall: { arguments: string }; output?: unknown }) => boolean) => {
    const run = async (data: never) => ({
      behavior: { type: objects(data) ? "rejectContent" : "allow", message: "No." },
    });
    return [{ name: "own", run }];
  };
  const needsApproval = async (_: unknown, { amount }: { amount: number }) => amount === 30;
  const inputGuardrails = rejecting(({ toolCall }) => toolCall.arguments.includes("30"));
  const outputGuardrails = rejecting(({ output }) => isDeepStrictEqual(output, { card: "4111" }));

  assert.match((await afterEdit(desk, refundTool(execute, { needsApproval }))).read, /approval of its own/);
  assert.match((await afterEdit(desk, refundTool(execute, { inputGuardrails }))).read, /own objects/);
  assert.deepEqual(ran, []);
  assert.equal((await afterEdit(desk, refundTool(execute, { outputGuardrails }))).read, '{"type":"text","text":"No."}');
});

scenario("an edit is explained without spoiling a picture or a result that has a schema", async (desk) => {
  const picture = recorder({ type: "image", image: { data: Uint8Array.of(255), mediaType: "image/png" } });
  const outputSchema = z.object({ paid: z.boolean() });

  const shown = await afterEdit(desk, refundTool(picture.execute));
  const typed = await afterEdit(desk, refundTool(recorder({ paid: true }).execute, { outputSchema }));

  assert.match(shown.read, /"input_image".*"input_text".*A person edited/);
  assert.equal(JSON.parse(typed.read).text, '{"paid":true}');
  assert.match(typed.instructions ?? "", /A person edited/);
});

scenario("malformed arguments do not pause a durable run", async (desk) => {
  const { ran, execute } = recorder();
  const model = agentsModel([["null", "[1]", "", "{oops"].map((text, at) => [`call-${at}`, "create_refund", text])]);
  const tools = [refundTool(execute)];
  const agent = guardAgent(desk.gate(), new Agent({ name: "support", model, tools }), { durable: true });

  const { finalOutput } = await desk.gate().run({ runId: desk.runId }, () => run(agent, REQUEST));

  assert.deepEqual([finalOutput, ran], ["Done.", []]);
});

scenario("the calls of an agent used as a tool are decided one by one, and a session misses none", async (desk) => {
  const { ran, execute } = recorder();
  const [gate, session] = [desk.gate(), new MemorySession()];
  const guarded = (name: string, calls: Turns, tools: Agent["tools"]) =>
    guardAgent(gate, new Agent({ name, model: agentsModel([calls.flat()]), tools }), { durable: true });
  const billing = guarded("billing", refunds(901, 902), [refundTool(execute)]).asTool({ toolName: "billing" });
  const calls: Turns = [...refunds(903, 904), [["b", "billing", { input: REQUEST }]]];
  const agent = guarded("triage", calls, [billing, refundTool(execute)]);

  await gate.run({ runId: desk.runId }, async () => {
    let saved = (await run(agent, REQUEST, { session })).state.toString();
    for (const amount of [903, 901, 902, 904]) {
      await desk.decide("allow", { amount });
      saved = (await run(agent, await restoreRun(agent, saved), { session })).state.toString();
    }
  });

  const kept = (await session.getItems()).filter((item) => item.type === "function_call_result");
  assert.deepEqual(ran, [903, 901, 902, 904].map(refund));
  assert.deepEqual(
    kept.map(({ callId }) => callId),
    ["call-903", "b", "call-904"],
  );
});

scenario("a call that the application rejects is withdrawn", async (desk) => {
  const gate = desk.gate();
  const tools = [refundTool(recorder().execute)];
  const agent = guardAgent(gate, new Agent({ name: "a", model: agentsModel(refunds(900)), tools }), { durable: true });

  await gate.run({ runId: desk.runId }, async () => {
    const state = await restoreRun(agent, (await run(agent, REQUEST)).state.toString());
    for (const item of state.getInterruptions()) state.reject(item);
    await run(agent, state);
  });

  assert.deepEqual(
    (await desk.held()).map(({ withdrawn }) => withdrawn),
    [true],
  );
});

scenario("the signal of `gate.run` withdraws a held handoff", async (desk) => {
  const { ran, execute } = recorder<unknown>();
  const [gate, stop] = [desk.gate(), new AbortController()];
  const handoffs = [handoff(new Agent({ name: "billing" }), { onHandoff: (context) => void execute(context) })];
  const model = agentsModel([[["h", "transfer_to_billing", {}]]]);
  const agent = guardAgent(gate, new Agent({ name: "held_triage", model, handoffs }));
  // The policy holds no handoff, but a person decides about one that is cut short.
  const ask = gate.ask.bind(gate);
  gate.ask = (step, options) => ask({ ...step, truncated: true }, options);

  const running = assert.rejects(gate.run({ signal: stop.signal }, () => run(agent, REQUEST, { signal: stop.signal })));
  await desk.pending();
  stop.abort();
  await running;

  await eventually(async () => (await desk.held())[0]?.withdrawn);
  assert.deepEqual(ran, []);
});

scenario("runs that share a context keep their own conversations", async (desk) => {
  const context = new RunContext();
  const start = (amount: number) => {
    const agent = new Agent({
      name: "a",
      model: agentsModel(refunds(amount)),
      tools: [refundTool(recorder().execute)],
    });
    return run(guardAgent(desk.gate(), agent), `Refund ${amount}.`, { context });
  };

  await Promise.all([start(40), start(41)]);
  await withTrace("both", () => Promise.all([start(42), start(43)]));

  assert.equal(new Set(desk.asked().map(({ body }) => body.run_id)).size, 4);
  for (const { body } of desk.asked()) {
    assert.deepEqual(body.messages, [{ role: "user", content: `Refund ${(body.params as Refund).amount}.` }]);
  }
});
