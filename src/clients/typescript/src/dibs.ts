import type { Duration, Enqueued } from "./generated/api.js";
import { Functions } from "./generated/functions.js";
import { isRepeatable } from "./generated/repeatable.js";
import type { EnqueueOptions } from "./job.js";
import { InTransaction, type Queryable } from "./transaction.js";
import { millis } from "./wire/duration.js";
import { toJson } from "./wire/json.js";
import { isPassing, retrying } from "./wire/retrying.js";
import { Server } from "./wire/server.js";
import { currentTraceparent } from "./wire/tracing.js";
import { Worker, type WorkerOptions } from "./worker.js";

/** Longer than any call may wait at the server. */
const CALL_TIMEOUT_MS = 45_000;

export interface DibsOptions {
  /** By default `DIBS_URL`, or else http://127.0.0.1:8080. */
  url?: string | undefined;
  /** By default `DIBS_API_KEY`. */
  apiKey?: string | undefined;
  /** How long to repeat a call through an outage, where that is safe. By default 10s. */
  retryFor?: Duration | undefined;
}

/** A client of one Dibs deployment. Share it: it keeps its connections, and needs no closing. */
export class Dibs extends Functions {
  readonly #server: Server;
  readonly #retryForMs: number;

  constructor(options: DibsOptions = {}) {
    super();
    const given = options.url ?? (process.env.DIBS_URL || "http://127.0.0.1:8080");
    const parsed = URL.canParse(given) ? new URL(given) : undefined;
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
      throw new TypeError("the URL of Dibs must start with http:// or https://, and hold no user or password");
    }
    const url = (parsed.origin + parsed.pathname).replace(/\/+$/, "");
    const apiKey = (options.apiKey ?? process.env.DIBS_API_KEY)?.trim();
    if (apiKey && !/^[ -~]+$/.test(apiKey)) throw new TypeError("an API key may hold only printable ASCII");
    this.#server = new Server({ url, apiKey });
    this.#retryForMs = millis("retryFor", options.retryFor ?? "10s");
  }

  /** Enqueues a job. Give it a `key`, and the call is repeated if its reply is lost. */
  enqueue(queue: string, payload?: unknown, options: EnqueueOptions = {}): Promise<Enqueued> {
    return this.call("enqueue", { ...options, queue, payload });
  }

  /** Calls any function by its name, such as `list-jobs`. */
  override async call<Reply = unknown>(name: string, request: object = {}): Promise<Reply> {
    const body = toJson(request);
    const options = { timeoutMs: CALL_TIMEOUT_MS, traceparent: currentTraceparent() };
    const deadline = performance.now() + this.#retryForMs;
    return retrying(
      () => this.#server.send<Reply>(name, body, options),
      (error) =>
        isPassing(error) &&
        performance.now() + error.retryAfterMs < deadline &&
        (!error.outcomeUnknown || isRepeatable(name, request)),
    );
  }

  worker(options: WorkerOptions = {}): Worker {
    return new Worker(this.#server, options);
  }

  /** Calls that join the open transaction of a node-postgres client on Dibs' database. */
  in(client: Queryable): InTransaction {
    return new InTransaction(client);
  }

  protected override async *items<Item>(name: string, field: string, request: object): AsyncGenerator<Item, void> {
    for (let next = request; ; ) {
      const page = await this.call<Record<string, unknown>>(name, next);
      yield* page[field] as Item[];
      if (page.cursor == null) return;
      next = { ...request, cursor: page.cursor };
    }
  }
}
