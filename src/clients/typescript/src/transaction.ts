import { DibsError } from "./errors.js";
import type { Duration, PostRequest } from "./generated/api.js";
import type { EnqueueOptions, Job } from "./job.js";
import { runningAttempts } from "./loop/attempt.js";
import { millis } from "./wire/duration.js";
import { toJson } from "./wire/json.js";
import { currentTraceparent } from "./wire/tracing.js";

/** What node-postgres' Client and PoolClient have. A Pool has it too, but holds no transaction and is refused. */
export interface Queryable {
  query(sql: string, values: unknown[]): Promise<{ rows: unknown[] }>;
}

/** A ledger transaction as SQL takes it: it is never backdated, and enqueues nothing. */
export type SqlPost = Omit<PostRequest, "enqueue" | "backdate" | "reason">;

/** The SQL argument and its type, for each field of a request. */
type Arguments = Record<string, [name: string, type: string]>;

const ENQUEUE: Arguments = {
  queue: ["queue", "text"],
  payload: ["payload", "text"],
  key: ["key", "text"],
  delay: ["delay", "interval"],
  runAt: ["run_at", "timestamptz"],
  priority: ["priority", "integer"],
  maxAttempts: ["max_attempts", "integer"],
  group: ["group_name", "text"],
  oncePer: ["once_per", "interval"],
  keyUntil: ["key_until", "text"],
  replace: ["replace", "boolean"],
  expiresIn: ["expires_in", "interval"],
  expiresAt: ["expires_at", "timestamptz"],
  maxDelay: ["max_delay", "interval"],
  traceparent: ["traceparent", "text"],
};

const POST: Arguments = {
  account: ["p_account", "text"],
  token: ["p_token", "text"],
  side: ["p_side", "text"],
  quantity: ["p_quantity", "numeric"],
  unitPrice: ["p_unit_price", "numeric"],
  localUnitPrice: ["p_local_unit_price", "numeric"],
  total: ["p_total", "numeric"],
  localTotal: ["p_local_total", "numeric"],
  fee: ["p_fee", "numeric"],
  localFee: ["p_local_fee", "numeric"],
  date: ["p_date", "date"],
  key: ["p_key", "text"],
  currency: ["p_currency", "text"],
  localCurrency: ["p_local_currency", "text"],
  ratio: ["p_ratio", "text"],
  memo: ["p_memo", "text"],
};

/** These arguments of `dibs.post_transaction` have no default, so they are passed even when they are null. */
const ALWAYS_POSTED = ["account", "token", "side"];
const NO_ACTIVE_TRANSACTION = "25P01";

const jsonOrNull = (value: unknown) => (value === undefined ? null : toJson(value));

/** Returns the named arguments as SQL, and their values. */
function bind(known: Arguments, fields: Record<string, unknown>, always: string[] = []): [string, unknown[]] {
  const values: unknown[] = [];
  const given = Object.keys(fields).filter((field) => fields[field] != null);
  const named = [...new Set([...always, ...given])].map((field) => {
    const [name, type] = (Object.hasOwn(known, field) && known[field]) || [];
    if (!name) throw new TypeError(`${field} cannot be used in a transaction`);
    const value = fields[field] ?? null;
    values.push(type === "interval" ? `${millis(field, value as Duration)} milliseconds` : value);
    return `${name} => $${values.length}::${type}`;
  });
  return [named.join(", "), values];
}

/** Calls inside the application's transaction. They never commit, and a refusal aborts it like any SQL error. */
export class InTransaction {
  readonly #client: Queryable;

  /** @internal */
  constructor(client: Queryable) {
    this.#client = client;
  }

  /** Enqueues a job, and returns its id. SQL has no `unique`: give a key. */
  async enqueue(queue: string, payload?: unknown, options: Omit<EnqueueOptions, "unique"> = {}): Promise<string> {
    const fields = { traceparent: currentTraceparent(), ...options, queue, payload: jsonOrNull(payload) };
    const [named, values] = bind(ENQUEUE, fields);
    return this.#select(`dibs.enqueue_keyed(${named})`, values);
  }

  /** Posts to the ledger. `created` is false if its key had been posted before. */
  async post(transaction: SqlPost): Promise<{ id: string; created: boolean }> {
    const [named, values] = bind(POST, transaction, ALWAYS_POSTED);
    const posted = `(select json_build_object('id', id::text, 'created', created) from dibs.post_transaction(${named}))`;
    return JSON.parse(await this.#select(posted, values));
  }

  /**
   * Completes the handler's job, so that the transaction's other writes commit exactly once. It throws `claim_lost`
   * unless this very call completes the job. Commit before the handler returns: from this call on the worker never
   * completes the job itself, and fails the attempt if the transaction did not commit.
   */
  async complete(job: Job, result?: unknown): Promise<void> {
    const json = runningAttempts.get(job.receipt)?.leaveCompletionToHandler(result) ?? jsonOrNull(result);
    await this.#requireTransaction("complete");
    await this.#select("dibs.complete($1::text, $2::text)", [job.receipt, json]);
  }

  /** Stores a checkpoint, and returns whether this call made it. Do the step's writes only if it did. */
  async checkpoint(job: Job, name: string, value?: unknown): Promise<boolean> {
    const values = [job.receipt, name, jsonOrNull(value)];
    await this.#requireTransaction("checkpoint");
    runningAttempts.get(job.receipt)?.noteOwnCheckpoint(name);
    return (await this.#select("dibs.checkpoint($1::text, $2::text, $3::text)", values)) === "true";
  }

  /** Outside a transaction the call would commit at once, apart from the writes that it should guard. */
  async #requireTransaction(call: string): Promise<void> {
    try {
      // Older versions of node-postgres do not tell the connection's state, but PostgreSQL refuses this outside of one.
      await this.#query("savepoint dibs; release savepoint dibs", []);
    } catch (cause) {
      if ((cause as { code?: string }).code !== NO_ACTIVE_TRANSACTION) throw cause;
      throw new Error(`${call} needs an open transaction: run "begin" on the connection first`, { cause });
    }
  }

  async #select(call: string, values: unknown[]): Promise<string> {
    const { rows } = await this.#query(`select ${call}::text as value`, values);
    return (rows[0] as { value: string }).value;
  }

  async #query(sql: string, values: unknown[]): Promise<{ rows: unknown[] }> {
    if ("idleCount" in this.#client) {
      throw new TypeError("a pool holds no transaction: give dibs.in() a client from pool.connect()");
    }
    try {
      return await this.#client.query(sql, values);
    } catch (cause) {
      // Dibs raises with the SQLSTATE DB and an HTTP status, and a message that starts with a code.
      const { code: state, message } = cause as { code?: string; message?: string };
      const [, status, code, detail] = /^DB(\d{3}) ([a-z_]+): (.*)/s.exec(`${state} ${message}`) ?? [];
      throw code && detail ? new DibsError(Number(status), code, detail, { cause }) : cause;
    }
  }
}
