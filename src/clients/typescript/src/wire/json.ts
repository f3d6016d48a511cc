import { randomUUID } from "node:crypto";
import { types } from "node:util";

// Node 20's JSON can neither read nor write a number digit for digit. So a large integer passes through it as a string
// that starts with this mark, which no user's text can be expected to hold.
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
// Every reply is searched with this. With the digits first and spelled out, V8 skips ahead, which is six times as fast.
const MAY_HOLD_LARGE_INTEGER = new RegExp(`${"\\d".repeat(16)}(?<=(?:^|[\\s:,[-])\\d{16})`);
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|[-\d][-+.\deE]*/g;

/** JSON.stringify, except that it takes a bigint, and refuses what that would silently turn into null or {}. */
export function toJson(value: unknown): string {
  let hasBigint = false;
  const json: string | undefined = JSON.stringify(value ?? null, function (this: Record<string, unknown>, key, item) {
    const spoiled = spoiledKind(item, this, key);
    if (spoiled) throw new TypeError(`JSON cannot hold ${spoiled}${key ? ` (at "${key}")` : ""}`);
    if (typeof item !== "bigint") return item;
    hasBigint = true;
    return MARK + item;
  });
  if (json === undefined) throw new TypeError(`JSON cannot hold a ${typeof value}`);
  return hasBigint ? json.replace(MARKED, "$1") : json;
}

/** Names the item if JSON would lose it. The item is what its `toJSON` gave, and `holder[key]` is the original. */
function spoiledKind(item: unknown, holder: Record<string, unknown>, key: string): string | undefined {
  switch (typeof item) {
    case "number":
      return Number.isFinite(item) ? undefined : String(item);
    case "function":
    case "symbol":
      // As a property it is left out, like a method. In an array it would become null.
      return Array.isArray(holder) ? `a ${typeof item}` : undefined;
    case "object":
      if (item === null) return holder[key] !== null && types.isDate(holder[key]) ? "an invalid Date" : undefined;
      if (!hidesItsContent(item)) return undefined;
      return `${/^[AEIO]/.test(item.constructor?.name) ? "an" : "a"} ${item.constructor?.name || "built-in object"}`;
    default:
      return undefined;
  }
}

/** JSON sees only an object's own enumerable properties, and these keep what matters elsewhere. */
function hidesItsContent(item: object): boolean {
  const prototype = Object.getPrototypeOf(item);
  if (Array.isArray(item) || prototype === null || Object.getPrototypeOf(prototype) === null) return false;
  if (item instanceof Error || types.isNativeError(item)) return true;
  if (types.isMap(item) || types.isSet(item) || types.isPromise(item)) return true;
  if (Object.keys(item).length > 0 || types.isBoxedPrimitive(item) || types.isTypedArray(item)) return false;
  const isBuiltIn = Object.prototype.toString.call(item) !== "[object Object]";
  return isBuiltIn || Object.values(Object.getOwnPropertyDescriptors(prototype)).some(({ get }) => get);
}

/** JSON.parse, except that an integer which a number cannot hold exactly becomes a bigint. */
export function fromJson(text: string): unknown {
  const value = JSON.parse(text);
  if (!MAY_HOLD_LARGE_INTEGER.test(text)) return value;
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
  if (marked.length === text.length) return value;
  return JSON.parse(marked, (_key, item) =>
    typeof item === "string" && item.startsWith(MARK) ? BigInt(item.slice(MARK.length)) : item,
  );
}

/** Gives undefined unless the text is a JSON object. */
export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const json = fromJson(text);
    return typeof json === "object" && json !== null ? (json as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}
