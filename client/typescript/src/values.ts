/** JavaScript values as the JSON that the gate judges. */

import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { inspect, types } from "node:util";

const DEEPEST = 80; // the server reads 100 levels

type Opaque = (value: unknown) => unknown;

/** A plain object, also one from another realm or with no prototype. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || (Object.hasOwn(prototype, "isPrototypeOf") && !Object.getPrototypeOf(prototype));
}

/** It is sent as an object. */
export function hasFields(value: unknown): value is object {
  return isRecord(value) || isRecord(jsonable(value));
}

/** Whether JSON can show all of it. */
export function isWhole(value: unknown): boolean {
  return whole(value, []) !== undefined;
}

/** What JSON cannot hold is described in text. */
export function jsonable(value: unknown): unknown {
  return encode(value, [], (opaque) => inspect(opaque, { depth: 8, maxStringLength: null, maxArrayLength: null }));
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(jsonable(value));
}

/** The order of keys makes no difference, since a database may change it in a saved run. */
export function digest(value: unknown): string {
  const sorted = (_: string, item: unknown) =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  const text = JSON.stringify(jsonable(value), sorted);
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}

function whole(value: unknown, within: object[]): unknown {
  try {
    return encode(value, within, () => {
      throw new TypeError("not plain data");
    });
  } catch {
    return undefined;
  }
}

function encode(value: unknown, within: object[], opaque: Opaque): unknown {
  if (value === undefined || value === null) return null;
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== "object" || within.includes(value) || within.length > DEEPEST) return opaque(value);

  const inside = [...within, value];
  if (Array.isArray(value)) return Array.from(value, (item) => encode(item, inside, opaque));
  if (isRecord(value)) {
    const fields = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(fields.map(([key, item]) => [key, encode(item, inside, opaque)]));
  }
  const simple = simpler(value);
  if (simple !== undefined) return encode(simple, inside, opaque);
  // All of an instance's fields or none, since those of a socket or the like lead everywhere.
  const isData = Object.prototype.toString.call(value) === "[object Object]" && Object.keys(value).length > 0;
  return (isData && whole({ ...value }, inside)) || opaque(value);
}

function simpler(value: object): unknown {
  if (value instanceof Set) return [...value];
  // As keys of an object, 1 and "1" would be one.
  if (value instanceof Map) return hasTextKeys(value) ? Object.fromEntries(value) : [...value];
  // Text stays readable, so that the checks can see a command or a secret in it.
  if (value instanceof Uint8Array) {
    return isUtf8(value) ? Buffer.from(value).toString() : `base64:${Buffer.from(value).toString("base64")}`;
  }
  if (types.isAnyArrayBuffer(value)) return new Uint8Array(value);
  if (types.isTypedArray(value)) return [...value];
  if (value instanceof URLSearchParams || value instanceof RegExp) return String(value);
  return "toJSON" in value && typeof value.toJSON === "function" ? (value.toJSON() ?? undefined) : undefined;
}

export function hasTextKeys(map: Map<unknown, unknown>): map is Map<string, unknown> {
  return [...map.keys()].every((key) => typeof key === "string");
}
