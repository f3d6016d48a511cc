export { Dibs, type DibsOptions } from "./dibs.js";
export { DibsError, JobStopped, PermanentError, Snoozed, type StopReason } from "./errors.js";
export type * as api from "./generated/api.js";
export type { Duration } from "./generated/api.js";
export type {
  BatchHandler,
  BatchOptions,
  EnqueueOptions,
  Handler,
  HandlerOptions,
  Job,
  Middleware,
  WorkflowContext,
} from "./job.js";
export { currentJob } from "./loop/route.js";
export { type TestJob, type TestRun, testBatchHandler, testHandler } from "./testing.js";
export type { InTransaction, Queryable, SqlPost } from "./transaction.js";
export type { Worker, WorkerOptions, WorkerState } from "./worker.js";
