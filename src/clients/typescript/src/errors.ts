import { inspect } from "node:util";

// An application can load both the ESM and the CommonJS build, so instanceof goes by a shared mark.
function recognizeAcrossBuilds(type: abstract new (...parameters: never[]) => Error, name: string): void {
  const mark = Symbol.for(`dibs-client.${name}`);
  Object.defineProperties(type.prototype, {
    [mark]: { value: true },
    name: { value: name, writable: true, configurable: true },
  });
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: { prototype: object }, value: object) {
      return this === type ? mark in Object(value) : Object.prototype.isPrototypeOf.call(this.prototype, value);
    },
  });
}

/** A call that Dibs refused, or that got no answer. */
export class DibsError extends Error {
  /** The HTTP status, or 0 if there was no reply. */
  readonly status: number;
  /** Such as `invalid_request`, `not_found`, `claim_lost` or `unavailable`. */
  readonly code: string;
  readonly detail: string;
  /** Whether the call may have taken effect. */
  readonly outcomeUnknown: boolean;
  /** How long the server asked callers to stay away. */
  readonly retryAfterMs: number;

  constructor(
    status: number,
    code: string,
    detail: string,
    options: { outcomeUnknown?: boolean; retryAfterMs?: number; cause?: unknown } = {},
  ) {
    super(`${code}: ${detail}`, options);
    this.status = status;
    this.code = code;
    this.detail = detail;
    this.outcomeUnknown = options.outcomeUnknown ?? false;
    this.retryAfterMs = options.retryAfterMs ?? 0;
  }
}
recognizeAcrossBuilds(DibsError, "DibsError");

/** Thrown by a handler, it fails the job for good, whatever attempts are left. */
export class PermanentError extends Error {
  /** Says that the attempt changed nothing. A workflow does not undo a step whose every attempt says so. */
  readonly noEffect: boolean;

  constructor(message?: string, options: { noEffect?: boolean | undefined; cause?: unknown } = {}) {
    super(message, options);
    this.noEffect = options.noEffect ?? false;
  }
}
recognizeAcrossBuilds(PermanentError, "PermanentError");

export type StopReason = "cancelled" | "claim_lost" | "timed_out" | "stopping";

/** The reason of a job's aborted `signal`. */
export class JobStopped extends Error {
  constructor(readonly reason: StopReason) {
    super(`the job was asked to stop: ${reason}`);
  }
}
recognizeAcrossBuilds(JobStopped, "JobStopped");

/** How a snooze or a sleep ends its handler. It is no failure. */
export class Snoozed extends Error {}
recognizeAcrossBuilds(Snoozed, "Snoozed");

/** The text of what was thrown, with no stack. */
export const messageOf = (thrown: unknown): string => describe(thrown, true);

/** An error's stack and causes. Its other properties are left out, since they often hold requests and their keys. */
export function describe(thrown: unknown, brief = false, depth = 0): string {
  try {
    const { stack, message, cause } = Object(thrown);
    if (typeof stack !== "string") return typeof thrown === "string" && thrown ? thrown : inspect(thrown);
    if (brief) return String(message);
    const text = stack.includes(message) ? stack : `${message}\n${stack}`;
    return cause === undefined || depth === 5 ? text : `${text}\nCaused by: ${describe(cause, false, depth + 1)}`;
  } catch {
    return "something was thrown that could not be read";
  }
}
