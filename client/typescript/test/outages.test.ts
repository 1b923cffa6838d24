import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, HoldshortError, ToolRejected } from "../src/index.js";
import { admin, answer, eventually, REQUEST, recorder, refund, scenario } from "./support.js";

const ALLOW = { id: "1", status: "decided", verdict: "allow", decision: "continue", reason: "Fine." };
const OUTAGES = {
  "a 503": answer(503),
  "a 429": answer(429, "", { "Retry-After": "30" }),
  "a dropped connection": ((_, response) => Boolean(response.destroy())) as ReturnType<typeof answer>,
  silence: () => true,
};

for (const [name, fault] of Object.entries(OUTAGES)) {
  scenario(`after ${name}, only a low-risk tool runs`, async (desk) => {
    const { ran, execute } = recorder();
    const gate = desk.gate({ grace: 0.3 });
    const lookUp = gate.guardedTool("get_refund", execute, { risk: "low" });
    desk.fault = fault;

    await assert.rejects(gate.guardedTool("create_refund", execute)(refund(40)), { decision: "switch" });
    await assert.rejects(lookUp(refund(41), { callId: "asked-elsewhere" }), ToolRejected);
    await lookUp(refund(42));

    assert.deepEqual(ran, [refund(42)]);
  });
}

const NOT_PERMISSION = {
  "an empty reply": answer(200),
  "a web page": answer(200, "<html>Sign in</html>"),
  null: answer(200, "null"),
  "an unknown verdict": answer(200, { ...ALLOW, verdict: "approved" }),
  "an allow that is still pending": answer(200, { ...ALLOW, status: "pending" }),
  "an allow with no id": answer(200, { ...ALLOW, id: null }),
  "an edit with no edits": answer(200, { ...ALLOW, verdict: "edit", edits: null }),
  "a redirect": answer(307, ALLOW, { Location: "/v1/review" }),
  "a 413": answer(413, { error: { code: "too_large", message: "Too large." } }),
};

for (const [name, fault] of Object.entries(NOT_PERMISSION)) {
  scenario(`${name} is not permission, even for a low-risk tool`, async (desk) => {
    const { ran, execute } = recorder();
    desk.fault = fault;

    await assert.rejects(desk.gate().guardedTool("get_refund", execute, { risk: "low" })(refund(40)), ApiError);

    assert.deepEqual([ran, desk.requests.length], [[], 1]);
  });
}

scenario("wrong settings are not an outage", async (desk) => {
  const check = (settings: object) => desk.gate(settings).check({ action: "get_time" }, { lowRisk: true });

  await assert.rejects(check({ key: "wrong" }), { name: "ApiError", status: 401 });
  await assert.rejects(check({ key: " " }), /Set HOLDSHORT_KEY/);
  await assert.rejects(check({ key: "a\nb" }), /characters that no key has/);
  await assert.rejects(check({ url: desk.gate().url.replace("http://", "") }), HoldshortError);
  await assert.rejects(check({ url: desk.gate().url.replace("//", "//me:secret@") }), /not an address/);
  assert.throws(() => check({ grace: Infinity }), RangeError);
});

scenario("a 429 and a 503 are tried again under one call id", async (desk) => {
  const faults = [answer(429, "", { "Retry-After": "0" }), answer(503)];
  desk.fault = (...request) => faults.shift()?.(...request) ?? false;

  const review = await desk.gate().check({ action: "create_refund", params: refund(40) });

  assert.equal(review.reply?.verdict, "allow");
  assert.deepEqual(
    desk.asked().map(({ body }) => body.call_id),
    Array(3).fill(review.step.call_id),
  );
});

for (const [name, grace] of [
  ["a dropped connection", 60],
  ["silence", 2],
] as const) {
  scenario(`a redemption whose reply is lost to ${name} is repeated under its attempt id`, async (desk) => {
    const asking = desk.gate().ask({ action: "create_refund", params: refund(900) });
    const [review] = await Promise.all([asking, desk.decide("allow")]);
    desk.fault = async (path, response, forward) => {
      desk.fault = undefined;
      await forward();
      return OUTAGES[name](path, response, forward);
    };

    assert.equal((await desk.gate({ grace }).redeem(review)).allowed, true);

    const [first, second] = desk.requests.filter(({ path }) => path.endsWith("/redeem"));
    assert(first?.body.attempt_id && first.body.attempt_id === second?.body.attempt_id);
    assert.match((await desk.gate().redeem(review)).reason, /already been spent/);
  });
}

scenario("a large step has longer than `grace` to be judged", async (desk) => {
  desk.fault = async (...request) => {
    await sleep(100);
    return answer(200, { ...ALLOW, verdict: "deny" })(...request);
  };
  const step = { point: "after_tool_call", action: "get_page", result: "x".repeat(3_500_000) } as const;

  assert.equal((await desk.gate({ grace: 0.01 }).check(step)).allowed, false);
});

const UNCONFIRMED = { "a 503": answer(503), "no review": answer(200, {}), "another review": answer(200, ALLOW) };

for (const [name, fault] of Object.entries(UNCONFIRMED)) {
  scenario(`a redemption that is answered with ${name} runs nothing`, async (desk) => {
    const { ran, execute } = recorder();
    desk.fault = (path, ...rest) => path.endsWith("/redeem") && fault(path, ...rest);

    const call = desk.gate().guardedTool("create_refund", execute, { risk: "low" })(refund(900));
    await Promise.all([assert.rejects(call, HoldshortError), desk.decide("allow")]);

    assert.deepEqual(ran, []);
  });
}

scenario("a held call waits through an outage, and is rejected after a minute of it", async (desk, { mock }) => {
  const { ran, execute } = recorder();
  const tool = desk.gate().guardedTool("create_refund", execute, { risk: "low" });
  const outage = answer(503, "", { "Retry-After": "30" });
  desk.fault = (path, ...rest) => path.includes("?wait") && outage(path, ...rest);

  const short = tool(refund(900));
  await eventually(() => desk.requests.length > 2);
  assert.deepEqual(ran, []);
  desk.fault = undefined;
  await Promise.all([short, desk.decide("allow")]);

  desk.fault = (path, ...rest) => {
    if (!path.includes("?wait")) return false;
    mock.method(performance, "now", () => 1e9);
    return outage(path, ...rest);
  };
  await assert.rejects(tool(refund(901)), /unavailable/);
  mock.restoreAll();

  assert.deepEqual(ran, [refund(900)]);
  assert.deepEqual(
    (await desk.held()).map((review) => review.withdrawn),
    [false, true],
  );
});

scenario("a step that was denied stays denied in an outage", async (desk) => {
  const gate = desk.gate();
  const step = { action: "create_refund", params: refund(20000), call_id: desk.runId };
  await gate.check(step);
  desk.fault = answer(503);

  assert.equal((await gate.check(step, { lowRisk: true })).allowed, false);
});

scenario("a result is not lost to an outage", async (desk) => {
  const gate = desk.gate();
  const tool = gate.guardedTool("create_refund", () => {
    desk.fault = answer(503);
    return "Refunded.";
  });

  assert.equal(await gate.run(REQUEST, () => tool(refund(40))), "Refunded.");
});

scenario("an action in shadow runs, also in an outage for a minute", async (desk, { mock }) => {
  const gate = desk.gate();
  const action = "frozen_in_shadow";
  const allowed = async (name: string, fault?: typeof desk.fault) => {
    desk.fault = fault;
    return (await gate.check({ action: name })).allowed;
  };
  const outage = OUTAGES["a 429"];

  await admin("PUT", "/v1/mode", { mode: "shadow", action });
  assert.deepEqual([await allowed(action), await allowed(action, outage)], [true, true]);
  assert.equal(desk.asked()[0]?.reply?.would_verdict, "deny");
  assert.equal(await allowed("frozen_other", outage), false);

  const later = performance.now() + 61_000;
  mock.method(performance, "now", () => later);
  assert.equal(await allowed(action, outage), false);
  mock.restoreAll();

  await admin("PUT", "/v1/mode", { mode: null, action });
  await eventually(async () => !(await allowed(action)));
  assert.equal(await allowed(action, outage), false);
});
