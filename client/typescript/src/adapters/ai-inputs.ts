/** A tool's input in the Vercel AI SDK, whose schema may turn what the model wrote into something else. */

import { asSchema, jsonSchema, type Schema, type Tool } from "ai";
import { patched } from "../edits.js";
import { digest, isRecord, jsonable } from "../values.js";
import { paramsOf } from "./calls.js";

export class Inputs {
  readonly #schema: Schema;
  readonly #written = new WeakMap<object, unknown>();

  constructor(tool: Tool) {
    this.#schema = asSchema(tool.inputSchema);
  }

  /** The same schema, which notes what the model wrote. The SDK gives a tool only what came of it. */
  noting(): Schema {
    const validate = async (written: unknown) => {
      const outcome = await this.parse(written);
      if (outcome.success) this.#written.set(Object(outcome.value), written);
      return outcome;
    };
    return jsonSchema(() => this.#schema.jsonSchema, { validate });
  }

  async parse(value: unknown) {
    return (await this.#schema.validate?.(value)) ?? { success: true as const, value };
  }

  /** JSON that the schema turns into this very input, with any random defaults as they fell. */
  async sourceOf(input: unknown, written = this.#written.get(Object(input))) {
    const json = jsonable(input);
    const filled = isRecord(json) && isRecord(written) ? { ...json, ...written } : json;
    for (const source of [written ?? json, filled, json]) {
      const outcome = await this.parse(source);
      if (outcome.success && digest(outcome.value) === digest(input)) return { source, value: outcome.value };
    }
    return undefined;
  }

  /** Puts an edit through the schema. Throws unless the values that come out are those that the person typed. */
  async edited(input: unknown, written: unknown, edits: unknown): Promise<unknown> {
    const found = await this.sourceOf(input, written);
    if (!found) throw new TypeError("its schema cannot check the edit");
    const before = paramsOf(found.source);
    const after = patched(before, edits) as { input?: unknown };
    const outcome = await this.parse(before === found.source ? after : after.input);
    if (!outcome.success) throw outcome.error;
    if (!shows(paramsOf(outcome.value), edits, before)) throw new TypeError("its schema drops or changes the edit");
    return outcome.value;
  }
}

/** A field that was removed may come back as its default. */
function shows(value: unknown, patch: unknown, before: unknown): boolean {
  if (patch === null) return value === undefined || before !== undefined;
  if (!isRecord(patch)) return digest(patched(value, patch)) === digest(value);
  return Object.entries(patch).every(([key, item]) => shows(Object(value)[key], item, Object(before)[key]));
}
