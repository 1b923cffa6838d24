import assert from "node:assert/strict";
import { test } from "node:test";
import { patched } from "../src/edits.js";
import { REQUEST, recorder, refund, scenario } from "./support.js";

const DAY = "2030-01-02T00:00:00.000Z";
const NEXT_DAY = "2030-01-03T00:00:00.000Z";

scenario("values that JSON lacks are shown whole, and run as they were given", async (desk) => {
  const { ran, execute } = recorder<object>();
  const shared = { id: 1 };
  const cases = {
    small: [5n, 5],
    large: [2n ** 70n, "1180591620717411303424"],
    day: [new Date(DAY), DAY],
    map: [new Map([["a", 1n]]), { a: 1 }],
    pairs: [
      new Map<unknown, number>().set(1, 1).set("1", 2),
      [
        [1, 1],
        ["1", 2],
      ],
    ],
    set: [new Set(["a"]), ["a"]],
    numbers: [
      [Number.NaN, -Infinity, undefined],
      ["NaN", "-Infinity", null],
    ],
    bytes: [
      [Buffer.from("text"), Uint8Array.of(255)],
      ["text", "base64:/w=="],
    ],
    instance: [
      new (class {
        cents = 5n;
      })(),
      { cents: 5 },
    ],
    floats: [Float32Array.of(0.5), [0.5]],
    query: [new URLSearchParams("a=1"), "a=1"],
    missing: [{ gone: undefined }, {}],
    twice: [
      [shared, shared],
      [shared, shared],
    ],
    disguised: [JSON.parse('{"__proto__": {"a": 1}}'), JSON.parse('{"__proto__": {"a": 1}}')],
  };
  const column = (at: number) => Object.fromEntries(Object.entries(cases).map(([name, pair]) => [name, pair[at]]));
  const params = column(0);

  await Promise.all([desk.gate().guardedTool("held_note", execute)(params), desk.decide("allow")]);

  assert.deepEqual(desk.asked()[0]?.body.params, column(1));
  assert.equal(ran[0], params);
});

scenario("what cannot be shown whole goes to a person", async (desk) => {
  const { ran, execute } = recorder<object>();
  const tool = desk.gate().guardedTool("get_note", execute);
  const circle: Record<string, unknown> = {};
  circle.self = circle;
  const deep = JSON.parse("[".repeat(99) + "]".repeat(99));
  const hiding = [
    () => 1,
    Symbol(),
    Promise.resolve(1),
    Object.create({ amount: 1 }),
    { toJSON: () => 1 },
    new Date(""),
  ];

  const values = [circle, deep, ...hiding];

  for (const value of values) await Promise.all([tool({ value }), desk.decide("allow")]);
  await assert.rejects(tool(["R-7", 40]), /one object/);

  assert.deepEqual(
    ran,
    values.map((value) => ({ value })),
  );
  assert(desk.asked().every(({ body }) => body.truncated));
});

scenario("a result is judged whatever it holds", async (desk) => {
  const gate = desk.gate();
  const result: Record<string, unknown> = { total: 5n, error: new Error("Half done.") };
  result.self = result;

  assert.equal(await gate.run(REQUEST, () => gate.guardedTool("get_order", () => result)({})), result);

  const [judged] = desk.asked("after_tool_call");
  assert.match(JSON.stringify(judged?.body.result), /"total":5.*Half done.*Circular/);
  assert(judged?.reply?.id);
});

scenario("arguments that change after they were sent do not run", async (desk) => {
  const { ran, execute } = recorder();
  const params = refund(40);

  const call = desk.gate().guardedTool("create_refund", execute)(params);
  params.amount = 20000;

  await assert.rejects(call, /changed while it waited/);
  assert.deepEqual(ran, []);
});

scenario("an edit keeps types, and one that cannot is refused", async (desk) => {
  const { ran, execute } = recorder<object>();
  const tool = desk.gate().guardedTool("held_note", execute);
  const params = { cents: 5n, day: new Date(DAY), note: "Hello" };

  await Promise.all([tool(params), desk.decide("edit", { edits: { cents: 4, note: null } })]);
  await Promise.all([assert.rejects(tool(params), /cannot take/), desk.decide("edit", { edits: { day: "soon" } })]);

  assert.deepEqual(ran, [{ cents: 4n, day: new Date(DAY) }]);
  assert.equal(params.cents, 5n);
});

test("a merge patch", () => {
  const cases = [
    [{ a: { b: 1, c: 2 } }, { a: { b: null, d: { e: null } } }, { a: { c: 2, d: {} } }],
    [
      { a: [1, 2], b: "x" },
      { a: [{ c: null }], b: { c: 1 } },
      { a: [{ c: null }], b: { c: 1 } },
    ],
    [new Map([["a", 1n]]), { a: "2" }, new Map([["a", 2n]])],
    [new Set([new Date(DAY)]), [NEXT_DAY], new Set([new Date(NEXT_DAY)])],
    [[{ at: new Date(DAY), n: 1 }], [{ at: NEXT_DAY }], [{ at: new Date(NEXT_DAY) }]],
  ];

  for (const [original, patch, expected] of cases) assert.deepEqual(patched(original, patch), expected);
  for (const wrong of ["", 1.5, true, {}]) assert.throws(() => patched({ a: 1n }, { a: wrong }), TypeError);
});

test("a patch reaches no prototype", () => {
  const patch = JSON.parse('{"__proto__": {"admin": true}, "constructor": {"prototype": {"admin": true}}}');

  const edited = patched({}, patch) as { admin?: boolean };

  assert.equal(JSON.stringify(edited), JSON.stringify(patch));
  assert.deepEqual([edited.admin, "admin" in {}], [undefined, false]);
});

scenario("a call too big to send whole goes to a person, and runs whole", async (desk) => {
  const { ran, execute } = recorder<{ text: string }>();
  const text = "字".repeat(1_500_000);

  await Promise.all([desk.gate().guardedTool("save_note", execute)({ text }), desk.decide("allow")]);

  assert.equal(desk.asked()[0]?.body.truncated, true);
  assert(ran[0]?.text === text);
});

scenario("a long history is trimmed, and keeps the user's words", async (desk) => {
  const said = { role: "user", content: [{ type: "text", text: REQUEST }] };
  const picture = { type: "image_url", image_url: { url: "data:," } };
  const chatter = Array(2200).fill({ role: "assistant", content: " ".repeat(2000) });
  const messages = [{ ...said, content: [...said.content, picture] }, ...chatter];

  const review = await desk.gate().check({ action: "create_refund", params: refund(40), messages });

  assert.deepEqual([review.reply?.verdict, review.step.truncated], ["allow", undefined]);
  assert.deepEqual(review.step.messages?.[0], said);
  assert.match(JSON.stringify(review.step.messages?.at(-1)), /cut from 2201 messages, digest/);
});

scenario("a step that cannot be made to fit is refused", async (desk) => {
  const step = { action: "get_time", metadata: { note: "x".repeat(5_000_000) } };

  const check = desk.gate({ url: process.env.HOLDSHORT_URL }).check(step, { lowRisk: true });

  await assert.rejects(check, { name: "ApiError", status: 413 });
});
