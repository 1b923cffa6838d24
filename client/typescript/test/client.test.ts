import assert from "node:assert/strict";
import { HandoffRejectedError, ReviewPending, ToolRejected } from "../src/index.js";
import { REQUEST, recorder, refund, scenario } from "./support.js";

scenario("an allowed call runs, and a denied one throws its reason", async (desk) => {
  const { ran, execute } = recorder();
  const tool = desk.gate().guardedTool("create_refund", execute);

  assert.equal(await tool(refund(40)), "Done.");
  await assert.rejects(tool(refund(20000)), { name: "ToolRejected", decision: "retry", reason: /huge-refund/ });

  assert.deepEqual(ran, [refund(40)]);
  assert.deepEqual(desk.asked("after_tool_call"), []);
});

scenario("a tool without arguments is called without any", async (desk) => {
  assert.equal(await desk.gate().guardedTool("get_time", () => "noon")(), "noon");
});

scenario("held calls wait, and each gets its own answer", async (desk) => {
  const { ran, execute } = recorder();
  const tool = desk.gate().guardedTool("create_refund", execute);

  const calls = Promise.allSettled([901, 902, 903].map((amount) => tool(refund(amount))));
  await desk.decide("deny", { amount: 902, note: "Not this one." });
  assert.deepEqual(ran, []);
  await desk.decide("edit", { amount: 903, edits: { amount: 30 } });
  await desk.decide("allow", { amount: 901 });
  const [allowed, denied, edited] = (await calls).map((call) => ("value" in call ? call.value : call.reason));

  assert.deepEqual(new Set(ran), new Set([refund(901), refund(30)]));
  assert.equal(allowed, "Done.");
  assert.match(denied.message, /was not run.*Not this one/);
  assert.match(edited, /^Done.\n\nA person edited.*"amount":30/);
  assert.deepEqual((await desk.held()).map((review) => review.approval).sort(), [null, "spent", "spent"]);
});

scenario("aborting withdraws a held call, even before its id is known", async (desk) => {
  const { ran, execute } = recorder();
  const tool = desk.gate().guardedTool("create_refund", execute);
  const [late, early] = [new AbortController(), new AbortController()];

  const waiting = assert.rejects(tool(refund(900), late), /late/);
  await desk.pending();
  late.abort(new Error("late"));
  await waiting;
  desk.fault = () => Boolean(early.abort(new Error("early")));
  await assert.rejects(tool(refund(900), early), /early/);
  await assert.rejects(tool(refund(40), early), /early/);

  assert.deepEqual(ran, []);
  assert.deepEqual(
    (await desk.held()).map((review) => review.withdrawn),
    [true, true],
  );
});

scenario("a call that cannot wait is finished by another client, once", async (desk) => {
  const { ran, execute } = recorder();
  const call = (amount: number, callId?: string) =>
    desk.gate({ wait: 0 }).guardedTool("create_refund", execute)(refund(amount), { callId });

  const held = await call(900).catch((error) => error);
  assert(held instanceof ReviewPending);
  await assert.rejects(call(900, held.callId), ReviewPending);
  await desk.decide("allow");
  await assert.rejects(call(901, held.callId), { name: "ApiError", code: "call_id_reused" });
  const rivals = await Promise.allSettled([call(900, held.callId), call(900, held.callId)]);
  await call(40, desk.runId);
  await assert.rejects(call(40, desk.runId), /already been spent/);

  assert.deepEqual(rivals.map((rival) => rival.status).sort(), ["fulfilled", "rejected"]);
  assert.deepEqual(ran, [refund(900), refund(40)]);
  assert.equal((await desk.held()).length, 1);
});

scenario("a withdrawn approval cannot be redeemed", async (desk) => {
  const gate = desk.gate();
  const [review] = await Promise.all([
    gate.ask({ action: "create_refund", params: refund(900) }),
    desk.decide("allow"),
  ]);

  assert.equal((await gate.withdraw(review)).allowed, false);
  assert.match((await gate.redeem(review)).feedback, /was not run. Its review was withdrawn. Do not repeat it/);
  assert.equal((await gate.check({ ...review.step })).allowed, false);
});

scenario("runs side by side keep their own context, and their results are judged", async (desk) => {
  const gate = desk.gate();
  const tool = gate.guardedTool("create_refund", recorder().execute, { risk: "high" });
  const work = (amount: number) =>
    gate.run({ userRequest: REQUEST, runId: desk.runId + amount, metadata: { ticket: `T-${amount}` } }, (run) => {
      run.usage = { tokens: amount };
      return tool(refund(amount));
    });

  await Promise.all([work(40), work(41)]);

  const steps = [...desk.asked(), ...desk.asked("after_tool_call")];
  assert.equal(steps.length, 4);
  for (const { body } of steps) {
    const { amount } = body.params as { amount: number };
    assert.deepEqual(
      [body.run_id, body.context_summary, body.metadata, body.usage, body.sensitive_flags],
      [desk.runId + amount, REQUEST, { ticket: `T-${amount}` }, { tokens: amount }, ["high_risk"]],
    );
  }
  assert.equal(new Set(steps.map(({ body }) => body.call_id)).size, 2);
});

scenario("a rejected result is withheld, and an error is reported", async (desk) => {
  const gate = desk.gate({ wait: 0 });
  const failing = gate.guardedTool("get_order", () => Promise.reject(new RangeError("No such order.")));

  await gate.run("Read the audit, and order R-7.", async () => {
    const reading = gate.guardedTool("read_audit", () => "Entry 17")({});
    const [error] = await Promise.all([reading.catch((error) => error), desk.decide("deny")]);
    assert(error instanceof ToolRejected);
    assert.deepEqual([error.ran, error.result], [true, "Entry 17"]);
    assert.doesNotMatch(`${error} ${JSON.stringify(error)}`, /Entry 17/);
    await assert.rejects(failing({ order_id: "R-7" }), RangeError);
  });

  assert.deepEqual(desk.asked("after_tool_call")[1]?.body.result, { error: "RangeError: No such order." });
});

scenario("a second result of one call is judged too", async (desk) => {
  const gate = desk.gate();
  const call = await gate.check({ action: "get_time" });

  const reviews = [await gate.checkResult(call, "noon"), await gate.checkResult(call, "one")];

  assert.equal(new Set(reviews.map((review) => review.id).filter(Boolean)).size, 2);
});

scenario("a step inside a call or after a handoff has it as parent, on the same server only", async (desk) => {
  const [gate, elsewhere] = [desk.gate(), desk.gate({ url: process.env.HOLDSHORT_URL })];
  const step = { action: "get_time" };
  const delegate = gate.guardedTool("ask_clock", () =>
    Promise.all([desk.gate().check(step), gate.check({ ...step, parent: "" }), elsewhere.check(step)]),
  );

  const inside = await delegate({});
  const handoff = await gate.handoff("triage", { order_id: "R-7" });
  const after = await gate.running(handoff, () => gate.check(step));
  const outside = await gate.check(step);

  assert.deepEqual(
    [...inside, after, outside].map((review) => review.step.parent),
    [desk.asked()[0]?.reply?.id, undefined, undefined, handoff.id, undefined],
  );
  await assert.rejects(gate.handoff("triage", {}, { schema: { required: ["order_id"] } }), HandoffRejectedError);
});

scenario("an answer and a run's progress are judged in their run", async (desk) => {
  const run = desk.gate().run(REQUEST, (run) => run);

  const reviews = [await run.checkProgress(), await run.checkAnswer("Hello.")];

  assert.deepEqual(
    reviews.map(({ reply }) => [reply?.point, reply?.run_id]),
    [
      ["progress", run.id],
      ["before_final_answer", run.id],
    ],
  );
});
