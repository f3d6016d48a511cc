import type { Duration } from "../generated/api.js";

/** The longest delay that a timer takes. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const SHORT = /^(\d+(\.\d+)?(d|h|ms|m|s))+$/;
const ISO = /^p(?=.*\d)(\d+d)?(t(\d+h)?(\d+m)?(\d+(\.\d+)?s)?)?$/;

/** Reads a duration in any form that Dibs takes. */
export function millis(name: string, duration: Duration): number {
  if (typeof duration === "number" && duration >= 0 && Number.isFinite(duration)) return Math.round(duration * 1000);
  const text = String(duration).toLowerCase();
  if (!SHORT.test(text) && !ISO.test(text)) {
    throw new RangeError(`${name} must be a duration such as "500ms" or "1h30m", or seconds, not ${duration}`);
  }
  let sum = 0;
  for (const [, count, unit = ""] of text.matchAll(/([\d.]+)(d|h|ms|m|s)/g))
    sum += Number(count) * (UNIT_MS[unit] ?? 0);
  return Math.round(sum);
}
