import { setTimeout as sleep } from "node:timers/promises";
import { DibsError } from "../errors.js";
import type { Exchange, SendOptions } from "./http.js";

/** Makes one try at a call whose request is already JSON. */
export type Send = <Reply>(name: string, body: string, options: SendOptions) => Promise<Reply>;

export const REPLY_TIMEOUT_MS = 20_000;

const ALWAYS_REPEATABLE = new Set([
  ...["preview-schedule", "verify-ledger", "check-database", "tick", "reap"],
  ...["fail", "heartbeat", "checkpoint", "set-progress", "signal-workflow"],
  ...["set-queue", "set-schedule", "pause-schedule", "resume-schedule", "cancel-job", "cancel-workflow"],
]);

/** Whether the same call may succeed later. */
export const isPassing = ({ status }: { status: number }): boolean =>
  status === 0 || status === 408 || status === 429 || status >= 502;

export const isOutage = (error: DibsError): boolean => isPassing(error) || error.status >= 500;

/** Returns the reply, or throws the DibsError that the exchange amounts to. */
export function replyOf<Reply>(url: string, { status, body, retryAfter, sent }: Exchange): Reply {
  if (status === 0) {
    const detail = `${sent ? "no reply from" : "could not connect to"} ${url}: ${body}`;
    throw new DibsError(0, "unavailable", detail, { outcomeUnknown: sent });
  }
  const json = parseObject(body);
  if (status === 200 && json) return json as Reply;
  const retryAfterMs = Math.max(0, Number(retryAfter) * 1000 || Date.parse(retryAfter ?? "") - Date.now() || 0);
  if (typeof json?.code === "string" && typeof json.detail === "string") {
    const outcomeUnknown = status >= 500 && json.code !== "timeout" && json.code !== "overloaded";
    throw new DibsError(status, json.code, json.detail, { outcomeUnknown, retryAfterMs });
  }
  const detail = `${url} answered ${status}, and not as Dibs does: ${body.slice(0, 200)}`;
  const code = isPassing({ status }) ? "unavailable" : "no_reply";
  throw new DibsError(status, code, detail, { outcomeUnknown: true, retryAfterMs });
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const json = JSON.parse(text);
    return typeof json === "object" && json !== null ? json : undefined;
  } catch {
    return undefined;
  }
}

/** Makes the call until it succeeds, `again` says no, or the signal ends a pause between tries. */
export async function retrying<Reply>(
  call: () => Promise<Reply>,
  again: (error: DibsError) => boolean,
  signal?: AbortSignal,
): Promise<Reply> {
  let mayHaveWritten = false;
  for (let tries = 1; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof DibsError)) throw error;
      // A later try that wrote nothing says nothing of an earlier one that may have.
      const hidesAWrite = mayHaveWritten && !error.outcomeUnknown && isPassing(error);
      mayHaveWritten ||= error.outcomeUnknown;
      if (again(error) && (await sleep(backoffMs(error, tries), true, { signal }).catch(() => false))) continue;
      throw hidesAWrite ? new DibsError(error.status, "unavailable", error.detail, { outcomeUnknown: true }) : error;
    }
  }
}

/** From 100 ms, doubling. The jitter keeps a fleet from coming back all at once. */
function backoffMs(error: DibsError, tries: number): number {
  const half = Math.min(2000, 50 * 2 ** tries) / 2;
  return Math.min(Math.max(half, error.retryAfterMs), 3_600_000) + Math.random() * half;
}

interface Fields {
  key?: unknown;
  unique?: unknown;
  oncePer?: unknown;
  replace?: unknown;
  keyUntil?: unknown;
  requestId?: unknown;
  next?: Fields | null;
  jobs?: Fields[];
  transactions?: Fields[];
}

/** Whether the call has its effect once, however often it is made. */
export function isRepeatable(name: string, request: Fields): boolean {
  switch (name) {
    case "enqueue":
      return holdsItsKey(request);
    case "enqueue-batch":
      return request.jobs?.every(holdsItsKey) ?? false;
    case "post-transaction":
    case "start-workflow":
      return request.key != null;
    case "post-transaction-batch":
      return request.transactions?.every((post) => post.key != null) ?? false;
    case "claim":
      return request.requestId != null;
    case "complete":
    case "complete-batch":
      return request.next == null || request.next.requestId != null;
    default:
      return /^(get|list)-/.test(name) || ALWAYS_REPEATABLE.has(name);
  }
}

/** A key that lets go may be free again by the time of the repeat, which would make a second job. */
function holdsItsKey(job: Fields): boolean {
  const hasKey = job.key != null || job.unique === true || job.oncePer != null;
  return hasKey && !job.replace && String(job.keyUntil ?? "pruned").toLowerCase() === "pruned";
}
