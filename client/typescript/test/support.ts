/** These tests need the server that tests/typescript starts for them, with its policy. */

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Holdshort, type Reply, type Settings, type Step } from "../src/index.js";

const { HOLDSHORT_URL, ADMIN_KEY } = process.env;
assert(HOLDSHORT_URL && ADMIN_KEY, "Run these with `scripts/test tests/typescript`.");

const PATIENCE = 90;
export const REQUEST = "Please refund order R-7.";

export type Refund = { order_id: string; amount: number };
export const refund = (amount: number): Refund => ({ order_id: "R-7", amount });

export async function admin<T = Reply>(method: string, path: string, body?: object): Promise<T> {
  const headers = { Authorization: `Bearer ${ADMIN_KEY}`, "Content-Type": "application/json" };
  const response = await fetch(HOLDSHORT_URL + path, { method, headers, body: JSON.stringify(body) });
  assert.equal(response.status, 200, await response.clone().text());
  return (await response.json()) as T;
}

export async function eventually<T>(find: () => T | undefined | Promise<T | undefined>): Promise<T> {
  for (let tries = 0; tries < PATIENCE * 50; tries++) {
    const found = await find();
    if (found) return found;
    await sleep(20);
  }
  assert.fail("the condition never came true");
}

/** Answers in the server's place and returns true, or returns false. `forward` has the server act on the request. */
type Fault = (path: string, response: ServerResponse, forward: () => Promise<unknown>) => boolean | Promise<boolean>;

export function answer(status: number, body: unknown = "", headers = {}): Fault {
  const data = typeof body === "string" ? body : JSON.stringify(body);
  return (_, response) => Boolean(response.writeHead(status, headers).end(data));
}

/** A relay before the real server, which notes what passes and can fail, and a reviewer behind it. */
export class Desk {
  readonly runId = randomUUID();
  readonly requests: { path: string; body: Step & { attempt_id?: string }; reply?: Reply }[] = [];
  fault: Fault | undefined;

  readonly server = createServer(async (request, response) => {
    const { method, url: path = "" } = request;
    const body = await text(request);
    const noted: Desk["requests"][number] = { path, body: JSON.parse(body || "{}") };
    this.requests.push(noted);
    const forward = async () => {
      const headers = { Authorization: request.headers.authorization ?? "" };
      const reply = await fetch(HOLDSHORT_URL + path, { method, headers, body: body || undefined });
      noted.reply = (await reply.json()) as Reply;
      return reply.status;
    };
    if (await this.fault?.(path, response, forward)) return;
    response.writeHead(await forward()).end(JSON.stringify(noted.reply));
  });

  /** A client that shares nothing with the last one. */
  gate(settings: Settings = {}): Holdshort {
    const { port } = this.server.address() as AddressInfo;
    return new Holdshort({ url: `http://127.0.0.1:${port}`, grace: PATIENCE, ...settings });
  }

  asked(point = "before_tool_call") {
    const steps = this.requests.filter(({ path }) => path === "/v1/review");
    return steps.filter(({ body }) => (body.point ?? "before_tool_call") === point);
  }

  /** The reviews that were held, as they now stand. */
  held(): Promise<Reply[]> {
    const ids = new Set(this.requests.filter(({ reply }) => reply?.verdict === "review").map(({ reply }) => reply?.id));
    return Promise.all([...ids].map((id) => admin("GET", `/v1/reviews/${id}`)));
  }

  pending(amount?: number): Promise<Reply> {
    const fits = ({ status, params }: Reply) =>
      status === "pending" && (!amount || (params as Refund).amount === amount);
    return eventually(async () => (await this.held()).find(fits));
  }

  async decide(verdict: string, { amount, ...more }: { amount?: number; edits?: object; note?: string } = {}) {
    return admin("POST", `/v1/reviews/${(await this.pending(amount)).id}/decision`, { verdict, ...more });
  }
}

export function scenario(name: string, body: (desk: Desk, context: TestContext) => Promise<void>): void {
  test(name, { timeout: PATIENCE * 1000 }, async (context) => {
    const desk = new Desk();
    await once(desk.server.listen(0, "127.0.0.1"), "listening");
    context.after(async () => {
      for (const review of await desk.held()) if (review.status === "pending") await desk.decide("deny");
      desk.server.close().closeAllConnections();
    });
    await body(desk, context);
  });
}

/** A tool that notes each call that ran. */
export function recorder<Params = Refund>(result: unknown = "Done.") {
  const ran: Params[] = [];
  const execute = async (params: Params) => {
    ran.push(params);
    return result;
  };
  return { ran, execute };
}
