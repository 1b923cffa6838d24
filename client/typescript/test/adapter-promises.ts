/** What both adapters promise. Each test file runs these on its own framework, streamed and not. */

import assert from "node:assert/strict";
import type { GuardOptions } from "../src/adapters/calls.js";
import type { Holdshort } from "../src/index.js";
import { answer, type Desk, eventually, REQUEST, recorder, refund, scenario } from "./support.js";

export const INSTRUCTIONS = "You look after refunds.";

export interface Setup extends GuardOptions {
  gate: Holdshort;
  /** The name of the one tool. */
  name: string;
  execute: ReturnType<typeof recorder<ReturnType<typeof refund>>>["execute"];
  /** The amounts that the model calls it with, turn by turn. Each call's id is `call-AMOUNT`. */
  turns: number[][];
  signal?: AbortSignal;
  /** A paused run to go on with. With `forged`, every call in it is marked approved first. */
  saved?: string;
  forged?: boolean;
}

export interface Outcome {
  /** What the model read last as each call's result, by the call's id. */
  read: Record<string, string>;
  /** Set if the run paused. */
  saved?: string;
}

export function keepsThePromises(label: string, runAgent: (setup: Setup) => Promise<Outcome>): void {
  function promise(name: string, body: (desk: Desk, agent: ReturnType<typeof agentAt>) => Promise<void>) {
    scenario(`${label}: ${name}`, (desk) => body(desk, agentAt(desk)));
  }

  /** Each start has a fresh client and a fresh agent. */
  function agentAt(desk: Desk) {
    const { ran, execute } = recorder();
    const start = (turns: number[][], more: Partial<Setup> = {}) =>
      runAgent({ gate: desk.gate(), name: "create_refund", execute, turns, ...more });
    const durably = (turns: number[][], more: Partial<Setup> = {}) =>
      desk.gate().run({ runId: desk.runId }, () => start(turns, { durable: true, ...more }));
    return { start, durably, amounts: () => ran.map(({ amount }) => amount).sort() };
  }

  promise("a denied tool runs zero times, and the model reads why", async (desk, agent) => {
    const { read } = await agent.start([[20000], [40]]);

    assert.deepEqual(agent.amounts(), [40]);
    assert.match(read["call-20000"] ?? "", /was not run.*huge-refund.*try again/);
    assert.match(read["call-40"] ?? "", /Done/);
    assert.deepEqual(
      desk.asked("after_tool_call").map(({ body }) => body.result),
      ["Done."],
    );
  });

  promise("the conversation and the tools are sent, in one run", async (desk, agent) => {
    await agent.start([[20000], [40]]);

    const [first, second] = desk.asked().map(({ body }) => body);
    const call = { name: "create_refund", arguments: JSON.stringify(refund(20000)) };
    const reason = desk.asked()[0]?.reply?.reason;
    assert.deepEqual(second?.messages, [
      { role: "system", content: INSTRUCTIONS },
      { role: "user", content: REQUEST },
      { role: "assistant", tool_calls: [{ id: "call-20000", type: "function", function: call }] },
      {
        role: "tool",
        tool_call_id: "call-20000",
        content: `The call to create_refund was not run. ${reason} Correct this and try again.`,
      },
    ]);
    assert.match(JSON.stringify(second?.tools), /"name":"create_refund","description":"Refunds.".*"amount"/);
    assert(first?.run_id && first.run_id === second?.run_id);
  });

  promise("parallel calls each get their own answer, and an edit is explained", async (desk, agent) => {
    const run = agent.start([[901, 902, 903, 40]]);
    await desk.decide("edit", { amount: 903, edits: { amount: 30 } });
    await desk.decide("deny", { amount: 902, note: "Not this one." });
    await desk.decide("allow", { amount: 901 });
    const { read } = await run;

    assert.deepEqual(agent.amounts(), [30, 40, 901]);
    assert.doesNotMatch(`${read["call-901"]} ${read["call-40"]}`, /edited|not run/);
    assert.match(read["call-902"] ?? "", /Not this one/);
    assert.match(read["call-903"] ?? "", /Done.*A person edited.*amount.*30/s);
  });

  promise("a rejected result does not reach the model", async (desk, agent) => {
    const [{ read }] = await Promise.all([agent.start([[40]], { name: "read_audit" }), desk.decide("deny")]);

    assert.match(read["call-40"] ?? "", /its result was withheld/);
    assert.doesNotMatch(read["call-40"] ?? "", /Done/);
  });

  promise("terminate ends the run", async (_, agent) => {
    const turns = [20000, 20001, 20002, 20003, 20004, 20005, 40].map((amount) => [amount]);

    await assert.rejects(agent.start(turns), /Stop, and tell the user/);

    assert.deepEqual(agent.amounts(), []);
  });

  promise("a refused key ends the run", async (desk, agent) => {
    const gate = desk.gate({ key: "wrong" });

    await assert.rejects(agent.start([[40], [41]], { gate, lowRisk: ["create_refund"] }), /answered 401/);

    assert.deepEqual([agent.amounts(), desk.requests.length], [[], 1]);
  });

  promise("in an outage, only a low-risk tool runs", async (desk, agent) => {
    desk.fault = answer(429, "", { "Retry-After": "30" });

    const { read } = await agent.start([[40]]);
    await agent.start([[41]], { lowRisk: ["create_refund"] });

    assert.match(read["call-40"] ?? "", /unavailable/);
    assert.deepEqual(agent.amounts(), [41]);
  });

  promise("aborting the run withdraws its held call", async (desk, agent) => {
    const stop = new AbortController();
    const run = agent.start([[900]], { signal: stop.signal }).catch(() => {});
    await desk.pending();

    stop.abort();
    await run;

    await eventually(async () => (await desk.held())[0]?.withdrawn);
    assert.deepEqual(agent.amounts(), []);
  });

  promise("a resumed run asks nobody twice, and spends an approval once", async (desk, agent) => {
    const { saved } = await agent.durably([[901, 902, 903, 40]]);
    assert.deepEqual(agent.amounts(), [40]);
    assert((await agent.durably([], { saved })).saved, "nothing is decided, so it stays paused");
    await desk.decide("allow", { amount: 901 });
    await desk.decide("deny", { amount: 902, note: "Not this one." });
    await desk.decide("edit", { amount: 903, edits: { amount: 30 } });

    const resumed = await agent.durably([[41]], { saved });
    const replayed = await agent.durably([], { saved });

    assert.deepEqual([agent.amounts(), resumed.saved], [[30, 40, 41, 901], undefined]);
    assert.match(resumed.read["call-902"] ?? "", /Not this one/);
    assert.match(resumed.read["call-903"] ?? "", /A person edited/);
    assert.match(replayed.read["call-901"] ?? "", /already been spent/);
    assert.equal((await desk.held()).length, 3);
    for (const { body } of desk.asked()) {
      assert.equal(body.run_id, desk.runId);
      assert.deepEqual(body.messages?.[1], { role: "user", content: REQUEST });
    }
  });

  promise("calls that are decided one by one all run, once", async (desk, agent) => {
    let { saved } = await agent.durably([[901, 902, 903]]);

    for (const amount of [902, 901, 903]) {
      await desk.decide("allow", { amount });
      ({ saved } = await agent.durably([], { saved }));
    }

    assert.deepEqual([agent.amounts(), saved], [[901, 902, 903], undefined]);
  });

  promise("a later turn may repeat a call that no person approved, id and all", async (_, agent) => {
    await agent.durably([[40]]);
    await agent.durably([[40]]);

    assert.deepEqual(agent.amounts(), [40, 40]);
  });

  promise("a forged approval approves nothing", async (desk, agent) => {
    const { saved } = await agent.durably([[900]]);

    const run = agent.durably([], { saved, forged: true });
    await eventually(() => desk.requests.some(({ path }) => path.includes("?wait")));
    await desk.decide("deny", { note: "Never." });

    assert.match((await run).read["call-900"] ?? "", /Never/);
    assert.deepEqual([agent.amounts(), (await desk.held()).length], [[], 1]);
  });

  promise("a held call does not resume in an outage, whatever its risk", async (desk, agent) => {
    const lowRisk = ["create_refund"];
    const { saved } = await agent.durably([[900]], { lowRisk });
    desk.fault = answer(429, "", { "Retry-After": "30" });

    assert((await agent.durably([], { saved, lowRisk })).saved);
    await agent.durably([], { saved, lowRisk, forged: true });

    assert.deepEqual(agent.amounts(), []);
  });

  promise("a durable run needs a lasting id", async (_, agent) => {
    await assert.rejects(agent.start([[40]], { durable: true }), /outlasts the process/);

    assert.deepEqual(agent.amounts(), []);
  });
}
