// Calls the public functions, with the key that this tab was given.
import { parseReply, writeRequest } from "./json.js";

const TIMEOUT_MS = 30_000;
const REFUSALS = ["not_found", "forbidden", "invalid_request"];

export const storedKey = {
  get: () => sessionStorage.getItem("dibs-key"),
  set: (value) => sessionStorage.setItem("dibs-key", value),
  clear: () => sessionStorage.removeItem("dibs-key"),
};

export class Problem extends Error {
  constructor(code, detail) {
    super(detail);
    this.code = code;
    /** Whether the same call may work later. */
    this.isOutage = !REFUSALS.includes(code);
  }
}

export async function call(name, request = {}, signal) {
  let response;
  let text;
  try {
    response = await fetch(name, {
      method: "POST",
      headers: storedKey.get() ? { Authorization: `Bearer ${storedKey.get()}` } : {},
      body: writeRequest(request),
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), signal].filter(Boolean)),
    });
    text = await response.text();
  } catch {
    throw new Problem("unreachable", "Dibs did not answer");
  }
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new Problem("unreachable", `something in front of Dibs answered ${response.status}`);
  }
  const reply = parseReply(text);
  if (response.ok) return reply;
  throw new Problem(reply.code, reply.detail ?? `something in front of Dibs answered ${response.status}`);
}

/** Makes the calls of one load, which end when it is given up. */
export const reader = (signal) => (name, request) => call(name, request, signal);

/** Every item of a list, up to a bound on its pages. */
export async function readAll(read, name, field, request, maxPages) {
  const items = [];
  let cursor;
  let pages = 0;
  do {
    const page = await read(name, { ...request, limit: 1000, cursor });
    items.push(...page[field]);
    cursor = page.cursor;
  } while (cursor && ++pages < maxPages);
  return { items, complete: !cursor };
}

/** For `catch`, where a thing that is absent or out of reach is no failure. */
export function nullIfRefused(problem) {
  if (problem.isOutage === false) return null;
  throw problem;
}
