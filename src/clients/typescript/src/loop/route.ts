// Calls a queue's handler. Workers, push receivers and the test helper all go through here.
import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { types } from "node:util";
import { messageOf } from "../errors.js";
import type { BatchHandler, Handler, Job, Middleware } from "../job.js";
import { continuingTrace } from "../wire/tracing.js";
import type { Attempt } from "./attempt.js";
import type { Outcome } from "./outcome.js";

export type Route = {
  /** The outermost comes first. */
  middleware: readonly Middleware[];
  parse?: ((payload: unknown) => unknown) | undefined;
  timeoutMs?: number | undefined;
} & (
  | { handler: Handler<never>; batch?: undefined }
  | { handler: BatchHandler<never>; batch: { size: number; waitMs: number } }
);

type Parsed = Attempt & Job<never>;

// An application can load both the ESM and the CommonJS build, and its logger may use the other one.
const CURRENT = Symbol.for("dibs-client.currentJob");
const shared = globalThis as { [CURRENT]?: AsyncLocalStorage<Job> };
shared[CURRENT] ??= new AsyncLocalStorage();
const current = shared[CURRENT];

/** The job whose handler or middleware is running, or a batch's first. A logger can add its fields to each line. */
export const currentJob = (): Job | undefined => current.getStore();

/** Runs the handler on one job. A batch handler gets a batch of one. */
export function runOne(route: Route, attempt: Attempt, graceMs: number): Promise<Outcome> {
  if (route.batch) return runBatch(route, [attempt], graceMs)[0] as Promise<Outcome>;
  const handle = () => around(route, [parsed(route, attempt)], route.handler);
  return attempt.run(handle, route.timeoutMs, graceMs);
}

/** Calls the handler once, with the jobs whose payloads fit. Each attempt then ends by its own part of the results. */
export function runBatch(route: Route & { batch: object }, attempts: Attempt[], graceMs: number): Promise<Outcome>[] {
  const jobs: Parsed[] = [];
  let results: Promise<unknown[]> | undefined;
  const handleAll = async () => {
    // By the time this goes on, every attempt has begun and has added its job.
    await undefined;
    return resultsFor(jobs.length, await around(route, jobs, () => route.handler([...jobs])));
  };
  return attempts.map((attempt) => {
    const handle = async () => {
      const index = jobs.push(parsed(route, attempt)) - 1;
      results ??= handleAll();
      const result = (await results)[index];
      if (result instanceof Error || types.isNativeError(result)) throw result;
      return result;
    };
    return attempt.run(handle, route.timeoutMs, graceMs);
  });
}

function resultsFor(jobs: number, returned: unknown): unknown[] {
  if (returned == null) return [];
  if (Array.isArray(returned) && returned.length === jobs) return returned;
  const what = Array.isArray(returned) ? `a list of ${returned.length}` : "no list";
  throw `a batch handler must return one result for each job, or nothing: it returned ${what} for ${jobs} jobs`;
}

function parsed({ parse }: Route, attempt: Attempt): Parsed {
  try {
    if (parse) attempt.payload = parse(attempt.payload);
  } catch (misfit) {
    throw `the payload does not fit: ${messageOf(misfit)}`;
  }
  return attempt as Parsed;
}

/** A middleware's `next`. A second call is a retry: it replays the steps of the first, and replaces its effects. */
function repeatable(jobs: Parsed[], inner: () => unknown): () => Promise<unknown> {
  let takeBacks: (() => void)[] | undefined = [];
  return async () => {
    if (!takeBacks) throw new Error("calls of next overlap: await the first");
    for (const takeBack of takeBacks) takeBack();
    takeBacks = undefined;
    const recordings = jobs.map((job) => job.record());
    try {
      return await inner();
    } finally {
      takeBacks = recordings.map((end) => end());
    }
  };
}

function around(route: Route, jobs: Parsed[], handler: Handler<never>): unknown {
  const job = jobs[0] as Parsed;
  // Each layer costs more than a quick job does, so a job with no trace gets none for it.
  const middleware = job.traceparent ? [continuingTrace, ...route.middleware] : route.middleware;
  const from = (index: number): unknown => {
    const wrap = middleware[index];
    return wrap
      ? wrap(
          job,
          repeatable(jobs, () => from(index + 1)),
        )
      : handler(job);
  };
  // In a scope of its own, so that what the handler puts in an AsyncLocalStorage does not reach the next job.
  return new AsyncResource("dibs.job").runInAsyncScope(() => current.run(job, from, 0));
}
