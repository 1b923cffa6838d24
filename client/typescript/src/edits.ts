/** A reviewer's edit, a JSON Merge Patch, applied without losing the values' types. */

import { digest, hasTextKeys, isRecord } from "./values.js";

/** A copy. Throws when an edited value cannot take the type of the one that it replaces. */
export function patched(original: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return asTypeOf(original, patch);
  // In a Map, `__proto__` is a key like any other.
  const merged = fieldsOf(original);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, patched(merged.get(key), value));
  }
  return original instanceof Map ? merged : Object.fromEntries(merged);
}

function fieldsOf(original: unknown): Map<string, unknown> {
  if (original instanceof Map && hasTextKeys(original)) return new Map(original);
  if (isRecord(original)) return new Map(Object.entries(original));
  if (isSpecial(original)) throw new TypeError(`an object cannot replace a ${original.constructor.name}`);
  return new Map();
}

function asTypeOf(original: unknown, value: unknown): unknown {
  if (Array.isArray(value) && Array.isArray(original)) return value.map((item) => asItemOf(original, item));
  if (Array.isArray(value) && original instanceof Set)
    return new Set(value.map((item) => asItemOf([...original], item)));
  if (!isSpecial(original)) return value;
  if (typeof original === "bigint" && (Number.isSafeInteger(value) || /^-?\d+$/.test(asString(value)))) {
    return BigInt(String(value));
  }
  if (original instanceof Date && !Number.isNaN(Date.parse(asString(value)))) return new Date(asString(value));
  throw new TypeError(`${JSON.stringify(value)} cannot replace a ${original.constructor.name}`);
}

/** A patch replaces a list whole, so its items are matched to the old ones again. */
function asItemOf(originals: unknown[], value: unknown): unknown {
  const [model] = originals;
  if (value === null || isPlain(originals)) return value;
  const same = originals.find((original) => digest(original) === digest(value));
  if (same !== undefined) return same;
  if (!isRecord(value)) return asTypeOf(model, value);
  const models = fieldsOf(model);
  const fields = Object.entries(value).map(([key, item]) => [key, asItemOf([models.get(key)], item)] as const);
  return model instanceof Map ? new Map(fields) : Object.fromEntries(fields);
}

function asString(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** Of a type that JSON lacks. */
function isSpecial(value: unknown): value is object | bigint {
  return typeof value === "bigint" || (value instanceof Object && !Array.isArray(value) && !isRecord(value));
}

function isPlain(value: unknown): boolean {
  return Array.isArray(value) || isRecord(value) ? Object.values(value).every(isPlain) : !isSpecial(value);
}
