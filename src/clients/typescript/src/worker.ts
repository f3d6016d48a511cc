import type { IncomingMessage, ServerResponse } from "node:http";
import { hostname } from "node:os";
import type { Duration } from "./generated/api.js";
import type { Handler, HandlerOptions } from "./job.js";
import type { Route } from "./loop/attempt.js";
import { type Settings, WorkLoop } from "./loop/work-loop.js";
import { PushReceiver } from "./push.js";
import type { Send } from "./wire/calls.js";
import type { Endpoint } from "./wire/http.js";
import { millis } from "./wire/values.js";

const MOST_QUEUES = 50;
const SIGNALS = ["SIGTERM", "SIGINT"] as const;

export interface WorkerOptions {
  /** How many handlers run at once. By default 1. */
  concurrency?: number | undefined;
  /** How soon the jobs of a dead worker run again. By default 30s. */
  lease?: Duration | undefined;
  /** The most jobs to fetch ahead, within about 100 ms of work. By default 1,000; 0 turns it off. */
  prefetch?: number | undefined;
  /** How long a handler may run. By default for ever. */
  timeout?: Duration | undefined;
  /** How long a stop waits for running handlers. By default 20s. */
  grace?: Duration | undefined;
  /** The worker's name in Dibs. By default its host and process id. */
  executor?: string | undefined;
  /** The most jobs that this executor may hold, over all its workers. */
  maxHeld?: number | undefined;
  /** Told of failed attempts and outages. By default the console. */
  logger?: { warn(message: string): void } | undefined;
}

// One listener serves all workers. It goes at the first signal, so that a second one ends the process.
const stoppedBySignal = new Set<WorkLoop>();

function stopAll(): void {
  for (const loop of stoppedBySignal) {
    loop.stop();
    stopOnSignal(loop, false);
  }
}

function stopOnSignal(loop: WorkLoop, wanted: boolean): void {
  if (wanted) stoppedBySignal.add(loop);
  else stoppedBySignal.delete(loop);
  for (const signal of SIGNALS) {
    if (stoppedBySignal.size === 0) process.off(signal, stopAll);
    else if (!process.listeners(signal).includes(stopAll)) process.on(signal, stopAll);
  }
}

function atLeast(least: number, name: string, value: number): number {
  if (Number.isInteger(value) && value >= least) return value;
  throw new RangeError(`${name} must be a whole number from ${least}, not ${value}`);
}

/** Runs a handler for each of its queues. Get one from `dibs.worker()`. */
export class Worker {
  readonly #endpoint: Endpoint;
  readonly #send: Send;
  readonly #settings: Settings;
  readonly #timeout: Duration | undefined;
  readonly #routes = new Map<string, Route>();
  #current: { loop: WorkLoop; done: Promise<number> } | undefined;

  /** @internal */
  constructor(endpoint: Endpoint, send: Send, options: WorkerOptions) {
    this.#endpoint = endpoint;
    this.#send = send;
    this.#timeout = options.timeout;
    this.#settings = {
      concurrency: atLeast(1, "concurrency", options.concurrency ?? 1),
      prefetch: atLeast(0, "prefetch", options.prefetch ?? 1000),
      leaseMs: millis("lease", options.lease ?? "30s"),
      graceMs: millis("grace", options.grace ?? "20s"),
      executor: options.executor ?? `${hostname()}-${process.pid}`,
      maxHeld: options.maxHeld,
      logger: options.logger ?? console,
    };
  }

  handle<Payload = unknown>(queue: string, handler: Handler<Payload>, options: HandlerOptions<Payload> = {}): this {
    if (this.#current) throw new Error("handlers cannot be added while the worker runs");
    if (this.#routes.has(queue)) throw new Error(`the queue ${queue} already has a handler`);
    if (this.#routes.size === MOST_QUEUES) throw new RangeError(`a worker serves at most ${MOST_QUEUES} queues`);
    const timeout = options.timeout ?? this.#timeout;
    const timeoutMs = timeout === undefined ? undefined : millis("timeout", timeout);
    if (timeoutMs === 0) throw new RangeError("timeout must be at least 1ms");
    this.#routes.set(queue, { handler, parse: options.parse, timeoutMs });
    return this;
  }

  /**
   * Works until `stop()`, SIGTERM or SIGINT, and outlasts outages. It rejects if Dibs refuses the worker, as for a
   * wrong key. With `signals: false` it leaves the process's signals alone.
   */
  async run({ signals = true }: { signals?: boolean } = {}): Promise<void> {
    await this.#work(false, signals);
  }

  /** Works until no job is due, or for the limit, after which it stops as `stop()` does. Returns the attempts run. */
  async drain(limit?: Duration): Promise<number> {
    return this.#work(true, false, limit === undefined ? undefined : millis("the limit", limit));
  }

  /** Claims no more, releases what has not begun, and gives the rest the grace period. Resolves when all is done. */
  async stop(): Promise<void> {
    this.#current?.loop.stop();
    await this.#current?.done.catch(() => "run() reports it");
  }

  /** Runs the handlers on pushed jobs, for frameworks of the Fetch API. Any of the secrets may have signed a job. */
  pushHandler(...secrets: string[]): (request: Request) => Promise<Response> {
    return this.#receiver(secrets).fetch;
  }

  /** The same for node:http and Express, where no body parser but `express.raw()` may come before it. */
  pushListener(...secrets: string[]): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
    return this.#receiver(secrets).listen;
  }

  #receiver(secrets: string[]): PushReceiver {
    return new PushReceiver(secrets, this.#routes, this.#send, this.#settings.logger);
  }

  async #work(drain: boolean, signals: boolean, limitMs?: number): Promise<number> {
    if (this.#current) throw new Error("the worker is already running");
    if (this.#routes.size === 0) throw new Error("the worker has no handler");
    const loop = new WorkLoop(this.#endpoint, this.#settings, this.#routes);
    stopOnSignal(loop, signals);
    const done = loop.run(drain, limitMs).finally(() => {
      stopOnSignal(loop, false);
      this.#current = undefined;
    });
    this.#current = { loop, done };
    return done;
  }
}
