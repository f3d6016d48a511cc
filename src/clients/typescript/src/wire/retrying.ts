import { setTimeout as sleep } from "node:timers/promises";
import { DibsError } from "../errors.js";

/** Whether the same call may succeed later. */
export const isPassing = ({ status, code }: Pick<DibsError, "status" | "code">): boolean =>
  code === "unavailable" || status === 408 || status === 429 || status >= 502;

/** A worker also waits out a fault in Dibs, since it has nobody to hand the error to. */
export const isOutage = (error: DibsError): boolean => isPassing(error) || error.status >= 500;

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
