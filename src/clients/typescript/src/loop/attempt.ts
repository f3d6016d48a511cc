import { inspect } from "node:util";
import { DibsError, JobStopped, PermanentError, type StopReason } from "../errors.js";
import type { Duration, PostRequest, StepRequest } from "../generated/api.js";
import type { EnqueueOptions, Handler, Job, WorkflowContext } from "../job.js";
import { isOutage, REPLY_TIMEOUT_MS, retrying, type Send } from "../wire/calls.js";
import { continuingTrace } from "../wire/tracing.js";
import { millis, toJson } from "../wire/values.js";
import { failure, notStored, type Outcome, stopped } from "./outcome.js";

/** How long a handler has to end once it has been cut off. */
const WIND_DOWN_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const NOT_BOTH = "job.enqueue, job.post and job.spawn cannot commit with a job that is completed in a transaction";

/** A job as a claim returns it. */
export interface Claimed {
  id: string;
  queue: string;
  receipt: string;
  payload?: unknown;
  checkpoints?: Record<string, unknown>;
}

type Fields = Record<string, unknown>;

export interface Route {
  handler: Handler<never>;
  parse?: ((payload: unknown) => unknown) | undefined;
  timeoutMs?: number | undefined;
}

/** A claimed job: what its handler has done so far, and how that becomes an outcome. */
export class Attempt implements Job {
  declare readonly id: string;
  declare readonly uid: string;
  declare readonly queue: string;
  declare payload: unknown;
  declare readonly attempt: number;
  declare readonly maxAttempts: number;
  declare readonly receipt: string;
  declare readonly workflow?: WorkflowContext;

  readonly #send: Send;
  readonly #patienceMs: number;
  #checkpoints: Record<string, unknown> | undefined;
  #effects: Record<string, string[]> | undefined;
  #controller: AbortController | undefined;
  #stopReason: StopReason | undefined;
  #snoozeMs: number | undefined;
  #endsElsewhere = false;
  #ended = false;
  #abandon: (() => void) | undefined;
  #windDown: NodeJS.Timeout | undefined;

  /** The patience is how long a checkpoint waits out an outage. */
  constructor(claimed: Claimed, send: Send, patienceMs = Number.POSITIVE_INFINITY) {
    // Fields that this version does not know come along, unless they would hide a method.
    // Plain assignments, since Reflect and a rest pattern cost more than running the job.
    for (const name in claimed) {
      if (name !== "checkpoints" && !(name in this)) (this as Fields)[name] = (claimed as unknown as Fields)[name];
    }
    this.#checkpoints = claimed.checkpoints;
    this.#send = send;
    this.#patienceMs = patienceMs;
  }

  get stopReason(): StopReason | undefined {
    return this.#stopReason;
  }

  // Made on demand: most handlers never look, and a controller costs more than the rest of a job.
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#stopReason) this.#controller.abort(new JobStopped(this.#stopReason));
    return this.#controller.signal;
  }

  async step<Value>(name: string, step: () => Value | Promise<Value>): Promise<Value> {
    if (this.#checkpoints && Object.hasOwn(this.#checkpoints, name)) return this.#checkpoints[name] as Value;
    if (this.#stopReason) throw new JobStopped(this.#stopReason);
    const body = toJson({ receipt: this.receipt, name, value: await step() });
    const deadline = performance.now() + this.#patienceMs;
    const { value = null } = await retrying(
      () => this.#call<{ value?: unknown }>("checkpoint", body, REPLY_TIMEOUT_MS),
      (error) => isOutage(error) && !this.#stopReason && !this.#ended && performance.now() < deadline,
    );
    this.#checkpoints = { ...this.#checkpoints, [name]: value };
    return value as Value;
  }

  async progress(progress: unknown): Promise<void> {
    const body = toJson({ receipt: this.receipt, progress });
    try {
      const { cancelRequested } = await this.#call<{ cancelRequested: boolean }>("set-progress", body, 5000);
      if (cancelRequested) this.stop("cancelled");
    } catch (error) {
      if (!(error instanceof DibsError && (isOutage(error) || error.code === "claim_lost"))) throw error;
    }
  }

  enqueue(queue: string, payload?: unknown, options: EnqueueOptions = {}): void {
    this.#addEffect("enqueue", { ...options, queue, payload });
  }

  post(transaction: PostRequest): void {
    this.#addEffect("post", transaction);
  }

  spawn(...steps: StepRequest[]): void {
    for (const step of steps) this.#addEffect("spawn", step);
  }

  snooze(delay: Duration): never {
    this.#snoozeMs = millis("the delay", delay);
    throw new Error("the job was snoozed");
  }

  /** The handler completes the job in a transaction of its own, so the claim's end is no loss. */
  endElsewhere(): void {
    if (this.#effects) throw new Error(NOT_BOTH);
    this.#endsElsewhere = true;
  }

  /** A lost claim outweighs every other reason, and a cancel gives way to every other. */
  stop(reason: StopReason): void {
    if (this.#ended || (reason === "claim_lost" && this.#endsElsewhere)) return;
    if (reason === "timed_out" || reason === "stopping")
      this.#windDown ??= setTimeout(() => this.#abandon?.(), WIND_DOWN_MS);
    if (!this.#stopReason || this.#stopReason === "cancelled" || reason === "claim_lost") this.#stopReason = reason;
    this.#controller?.abort(new JobStopped(this.#stopReason));
  }

  /** Runs the handler. One that outstays its wind-down is left behind, and whatever it returns is dropped. */
  run(route: Route): Promise<Outcome> {
    return new Promise((resolve) => {
      const { timeoutMs } = route;
      const began = performance.now();
      const timer = timeoutMs && setTimeout(() => this.stop("timed_out"), Math.min(timeoutMs, LONGEST_TIMER_MS));
      const end = (outcome: () => Outcome) => {
        if (this.#ended) return;
        // A handler that never yields gives the timer no chance to fire.
        if (timeoutMs && performance.now() - began >= timeoutMs) this.stop("timed_out");
        this.#ended = true;
        clearTimeout(timer);
        clearTimeout(this.#windDown);
        resolve(outcome());
      };
      this.#abandon = () => end(() => this.#returned(undefined, "The handler did not end when asked."));
      try {
        if (route.parse) this.payload = route.parse(this.payload);
      } catch (misfit) {
        return end(() => failure(`the payload does not fit: ${describe(misfit, true)}`));
      }
      Promise.resolve(continuingTrace(this, () => this.#handle(route.handler))).then(
        (result) => end(() => this.#returned(result)),
        (thrown) => end(() => this.#threw(thrown)),
      );
    });
  }

  /** A snooze is no error of the span. */
  async #handle(handler: Handler<never>): Promise<unknown> {
    try {
      return await handler(this as Job as Job<never>);
    } catch (thrown) {
      if (this.#snoozeMs === undefined) throw thrown;
      return undefined;
    }
  }

  #returned(result: unknown, detail = ""): Outcome {
    // A handler that returns early because it was asked to has not done its job. Only a cancel leaves the choice to
    // the handler, since it may be too late to leave the work undone.
    if (this.#stopReason && this.#stopReason !== "cancelled") return stopped(this, this.#stopReason, detail);
    if (this.#snoozeMs !== undefined) return { kind: "release", delayMs: this.#snoozeMs };
    try {
      const effects = Object.entries(this.#effects ?? {}).map(([field, items]) => `,"${field}":[${items.join()}]`);
      return { kind: "complete", result: result == null ? undefined : toJson(result), effects: effects.join("") };
    } catch (unwritable) {
      return notStored(describe(unwritable, true));
    }
  }

  #threw(thrown: unknown): Outcome {
    if (this.#stopReason) return stopped(this, this.#stopReason, describe(thrown));
    return failure(describe(thrown), !(thrown instanceof PermanentError));
  }

  #addEffect(field: string, request: object): void {
    if (this.#endsElsewhere) throw new Error(NOT_BOTH);
    if (this.#ended) throw new Error(`job.${field} was called after its handler had ended`);
    const json = toJson(request);
    this.#effects ??= {};
    this.#effects[field] ??= [];
    this.#effects[field].push(json);
  }

  async #call<Reply>(name: string, body: string, timeoutMs: number): Promise<Reply> {
    try {
      return await this.#send<Reply>(name, body, { timeoutMs });
    } catch (error) {
      if (error instanceof DibsError && error.code === "claim_lost") this.stop("claim_lost");
      throw error;
    }
  }
}

/** An error's stack and causes. Its other properties are left out, since they often hold requests and their keys. */
function describe(thrown: unknown, brief = false, depth = 0): string {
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
