import { DibsError } from "./errors.js";
import type { Duration } from "./generated/api.js";
import type { EnqueueOptions, Job } from "./job.js";
import { Attempt } from "./loop/attempt.js";
import { currentTraceparent } from "./wire/tracing.js";
import { millis, toJson } from "./wire/values.js";

/** What node-postgres' Client and PoolClient have. A Pool has it too, but holds no transaction. */
export interface Queryable {
  query(sql: string, values: unknown[]): Promise<{ rows: unknown[] }>;
}

/** The argument and the SQL type of each field. */
const ARGUMENTS: Record<string, [string, string]> = {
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
  maxDelay: ["max_delay", "interval"],
  traceparent: ["traceparent", "text"],
};

const jsonOrNull = (value: unknown) => (value === undefined ? null : toJson(value));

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
    const values: unknown[] = [];
    const named = Object.entries(fields)
      .filter(([, value]) => value != null)
      .map(([field, value]) => {
        const [name, type] = ARGUMENTS[field] ?? [];
        if (!name) throw new TypeError(`${field} cannot be used in a transaction`);
        values.push(type === "interval" ? `${millis(field, value as Duration)} milliseconds` : value);
        return `${name} => $${values.length}::${type}`;
      });
    return this.#select(`dibs.enqueue_keyed(${named.join(", ")})`, values);
  }

  /**
   * Completes the handler's job, so that the transaction's other writes commit exactly once. It throws `claim_lost`
   * unless this very call completes the job. Commit before the handler returns; if that fails, let the handler throw.
   */
  async complete(job: Job, result?: unknown): Promise<void> {
    const json = jsonOrNull(result);
    if (job instanceof Attempt) job.endElsewhere();
    await this.#select("dibs.complete($1::text, $2::text)", [job.receipt, json]);
  }

  /** Stores a checkpoint, and returns whether this call made it. Do the step's writes only if it did. */
  async checkpoint(job: Job, name: string, value?: unknown): Promise<boolean> {
    const values = [job.receipt, name, jsonOrNull(value)];
    return (await this.#select("dibs.checkpoint($1::text, $2::text, $3::text)", values)) === "true";
  }

  async #select(call: string, values: unknown[]): Promise<string> {
    try {
      const { rows } = await this.#client.query(`select ${call}::text as value`, values);
      return (rows[0] as { value: string }).value;
    } catch (cause) {
      // Dibs raises with the SQLSTATE DB and an HTTP status, and a message that starts with a code.
      const { code: state, message } = cause as { code?: string; message?: string };
      const [, status, code, detail] = /^DB(\d{3}) ([a-z_]+): (.*)/s.exec(`${state} ${message}`) ?? [];
      throw code && detail ? new DibsError(Number(status), code, detail, { cause }) : cause;
    }
  }
}
