/** Authenticated JSON, with retries. */

import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, HoldshortError, Unreachable } from "./errors.js";
import { isRecord } from "./values.js";

const PAUSES = [0.1, 0.4];
const LONGEST_PAUSE = 2;
// A large step takes longer to judge. If that passed for an outage, a long result would go on unjudged.
const SECONDS_PER_MEGABYTE = 2;

interface Sending {
  /** Seconds that the server was asked to hold the connection. */
  hold?: number;
  signal?: AbortSignal;
  retrySilence?: boolean;
}

class TryAgain extends Error {
  constructor(
    cause: string,
    readonly pause = 0,
  ) {
    super(cause);
  }
}

export class Transport {
  readonly url: string;
  readonly #key: string;
  readonly #grace: number;

  constructor(url: string, key: string, grace: number) {
    this.url = url.replace(/\/+$/, "");
    this.#key = key.trim();
    this.#grace = grace;
  }

  /** A POST if there is a body. Throws ApiError or Unreachable. */
  async request(path: string, body?: object, sending: Sending = {}): Promise<unknown> {
    this.#checkSettings();
    const data = JSON.stringify(body);
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#once(path, data, sending);
      } catch (failure) {
        if (!(failure instanceof TryAgain)) throw failure;
        const pause = PAUSES[attempt];
        if (pause === undefined || failure.pause > LONGEST_PAUSE) {
          throw new Unreachable(`holdshort at ${this.url} is unavailable: ${failure.message}.`);
        }
        await sleep(1000 * Math.max(pause, failure.pause));
      }
    }
  }

  /** `fetch` would fail on these as it does in an outage, which lets some tools run. */
  #checkSettings(): void {
    if (!/^https?:\/\/[^@?#]+$/i.test(this.url) || !URL.canParse(this.url)) {
      throw new HoldshortError("HOLDSHORT_URL is not an address such as http://127.0.0.1:8000.");
    }
    if (!this.#key) {
      throw new HoldshortError("Set HOLDSHORT_KEY, or pass `key`. `holdshort key create NAME --role agent` makes one.");
    }
    if (/[^ -~]/.test(this.#key)) {
      throw new HoldshortError("HOLDSHORT_KEY holds characters that no key has. Copy it again.");
    }
  }

  async #once(path: string, body: string | undefined, { hold = 0, signal, retrySilence }: Sending): Promise<unknown> {
    signal?.throwIfAborted();
    const attempt = new AbortController();
    const stop = () => attempt.abort();
    const judging = (SECONDS_PER_MEGABYTE * Buffer.byteLength(body ?? "")) / 1e6;
    const timer = setTimeout(stop, 1000 * (hold + judging + this.#grace));
    signal?.addEventListener("abort", stop);
    let response: Response;
    let text: string;
    try {
      response = await fetch(this.url + path, {
        method: body === undefined ? "GET" : "POST",
        headers: { Authorization: `Bearer ${this.#key}`, "Content-Type": "application/json" },
        body,
        redirect: "manual",
        signal: attempt.signal,
      });
      text = await response.text();
    } catch (error) {
      signal?.throwIfAborted();
      if (!attempt.signal.aborted) throw new TryAgain(String((error as Error).cause ?? error));
      if (retrySilence) throw new TryAgain("it did not answer in time");
      throw new Unreachable(`holdshort at ${this.url} did not answer in time.`);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
    }
    return read(response, text);
  }
}

function read({ status, ok, headers }: Response, text: string): unknown {
  if (status === 429 || status >= 500) {
    throw new TryAgain(`it answered ${status}`, Number(headers.get("Retry-After")) || 0);
  }
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    throw new ApiError(status, "not_json", "the reply is not JSON. Is HOLDSHORT_URL right?");
  }
  if (ok) return body;
  if (isRecord(body) && isRecord(body.error)) {
    throw new ApiError(status, String(body.error.code), String(body.error.message));
  }
  throw new ApiError(status, "unknown", "the reply is not holdshort's. Is HOLDSHORT_URL right?");
}
