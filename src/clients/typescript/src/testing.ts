import { randomUUID } from "node:crypto";
import type { StopReason } from "./errors.js";
import type { EnqueueRequest, PostRequest, StepRequest } from "./generated/api.js";
import type { BatchHandler, Handler, Job, Middleware } from "./job.js";
import { Attempt, type Claimed } from "./loop/attempt.js";
import { fieldsOf } from "./loop/outcome.js";
import { type Route, runOne } from "./loop/route.js";
import { fromJson, toJson } from "./wire/json.js";
import type { Send } from "./wire/server.js";

type Fields = "id" | "uid" | "queue" | "attempt" | "maxAttempts" | "key" | "group" | "parentId" | "workflow";

/** A made-up job. */
export interface TestJob<Payload> extends Partial<Pick<Job, Fields>> {
  payload: Payload;
  /** What earlier attempts stored. */
  checkpoints?: Record<string, unknown>;
  /** Starts the handler with its signal aborted. */
  stopReason?: StopReason;
  /** Wraps the handler, as `worker.use` does. */
  middleware?: Middleware[];
}

/** What a worker would have told Dibs. */
export interface TestRun {
  outcome: "completed" | "failed" | "released" | "lost";
  result?: unknown;
  error?: string;
  /** False if the job failed for good, as after a PermanentError. */
  retry?: boolean;
  noEffect?: boolean;
  /** Of a snooze or a sleep. A sleep is over by the run that gets these `checkpoints`. */
  delayMs?: number;
  /** These three are empty unless the job completed. They include what its steps made, in earlier runs too. */
  enqueued: EnqueueRequest[];
  posted: PostRequest[];
  spawned: StepRequest[];
  progress: unknown[];
  /** Give this very object to the next run, to test a retry. */
  checkpoints: Record<string, unknown>;
}

/** The fields of the requests that an attempt makes. */
interface Call {
  name?: string;
  value?: unknown;
  progress?: unknown;
  result?: unknown;
  enqueue?: EnqueueRequest[];
  post?: PostRequest[];
  spawn?: StepRequest[];
}

const OUTCOMES = {
  complete: "completed",
  own: "completed",
  fail: "failed",
  release: "released",
  lost: "lost",
} as const;

/** The calls behind each run's `checkpoints`. Like Dibs, this keeps a step's effects apart from its value. */
const checkpointCalls = new WeakMap<object, Call[]>();

/** Runs a handler once as a worker would, with no server. Values pass through JSON as they do in earnest. */
export function testHandler<Payload>(handler: Handler<Payload>, job: TestJob<Payload>): Promise<TestRun> {
  return testRoute({ handler, middleware: job.middleware ?? [] }, job);
}

/** The same for a batch handler, which gets a batch of one. */
export function testBatchHandler<Payload>(handler: BatchHandler<Payload>, job: TestJob<Payload>): Promise<TestRun> {
  return testRoute({ handler, batch: { size: 1, waitMs: 0 }, middleware: job.middleware ?? [] }, job);
}

async function testRoute(route: Route, job: TestJob<unknown>): Promise<TestRun> {
  const { stopReason, middleware: _, ...fields } = job;
  const uid = randomUUID();
  const defaults = { id: "1", uid, queue: "test", attempt: 1, maxAttempts: 5, receipt: `test-${uid}` };
  const checkpoints = { ...job.checkpoints };
  const stored = (checkpointCalls.get(job.checkpoints ?? {}) ?? []).filter(({ name = "" }) => name in checkpoints);
  checkpointCalls.set(checkpoints, stored);
  const progress: unknown[] = [];
  const send: Send = async <Reply>(name: string, body: string) => {
    const call = fromJson(body) as Call;
    if (name === "checkpoint") {
      stored.push(call);
      checkpoints[String(call.name)] = call.value;
    } else {
      progress.push(call.progress);
    }
    return call as Reply;
  };
  const attempt = new Attempt(fromJson(toJson({ ...defaults, ...fields })) as Claimed, send);
  if (stopReason) attempt.stop(stopReason);
  const outcome = await runOne(route, attempt, 0);
  const ending = fromJson(`{${fieldsOf("", outcome)}}`) as Call;
  const completed = outcome.kind === "complete" || outcome.kind === "own";
  const { kind, ...details } = completed ? { kind: outcome.kind, result: ending.result } : outcome;
  const calls = completed ? [...stored, ending] : [];
  return {
    outcome: OUTCOMES[kind],
    ...details,
    enqueued: calls.flatMap((call) => call.enqueue ?? []),
    posted: calls.flatMap((call) => call.post ?? []),
    spawned: calls.flatMap((call) => call.spawn ?? []),
    progress,
    checkpoints,
  };
}
