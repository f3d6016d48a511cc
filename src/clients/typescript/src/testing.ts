import { randomUUID } from "node:crypto";
import type { StopReason } from "./errors.js";
import type { EnqueueRequest, PostRequest, StepRequest } from "./generated/api.js";
import type { Handler, Job } from "./job.js";
import { Attempt } from "./loop/attempt.js";
import { fieldsOf } from "./loop/outcome.js";
import type { Send } from "./wire/calls.js";
import { toJson } from "./wire/values.js";

type Fields = "id" | "uid" | "queue" | "attempt" | "maxAttempts" | "key" | "group" | "parentId" | "workflow";

/** A made-up job. */
export interface TestJob<Payload> extends Partial<Pick<Job, Fields>> {
  payload: Payload;
  /** What earlier attempts stored. */
  checkpoints?: Record<string, unknown>;
  /** Starts the handler with its signal aborted. */
  stopReason?: StopReason;
}

/** What a worker would have told Dibs. */
export interface TestRun {
  outcome: "completed" | "failed" | "released" | "lost";
  result?: unknown;
  error?: string;
  /** False after a PermanentError. */
  retry?: boolean;
  /** Of a snooze. */
  delayMs?: number;
  enqueued: EnqueueRequest[];
  posted: PostRequest[];
  spawned: StepRequest[];
  progress: unknown[];
  /** Give them to the next run, to test a retry. */
  checkpoints: Record<string, unknown>;
}

const OUTCOMES = { complete: "completed", fail: "failed", release: "released", lost: "lost" } as const;

/** Runs a handler once as a worker would, with no server. Values pass through JSON as they do in earnest. */
export async function testHandler<Payload>(handler: Handler<Payload>, job: TestJob<Payload>): Promise<TestRun> {
  const { stopReason, ...fields } = job;
  const defaults = { id: "1", uid: randomUUID(), queue: "test", attempt: 1, maxAttempts: 5, receipt: "test" };
  const checkpoints = { ...job.checkpoints };
  const progress: unknown[] = [];
  const send: Send = async (name, body) => {
    const request = JSON.parse(body);
    if (name === "checkpoint") checkpoints[request.name] = request.value ?? null;
    else progress.push(request.progress);
    return request;
  };
  const attempt = new Attempt(JSON.parse(toJson({ ...defaults, ...fields })), send);
  if (stopReason) attempt.stop(stopReason);
  const outcome = await attempt.run({ handler });
  const { result, enqueue = [], post = [], spawn = [] } = JSON.parse(`{${fieldsOf("", outcome)}}`);
  const { kind, ...details } = outcome.kind === "complete" ? { kind: outcome.kind, result } : outcome;
  return {
    outcome: OUTCOMES[kind],
    ...details,
    enqueued: enqueue,
    posted: post,
    spawned: spawn,
    progress,
    checkpoints,
  };
}
