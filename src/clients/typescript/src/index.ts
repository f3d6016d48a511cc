export { Dibs, type DibsOptions } from "./dibs.js";
export { DibsError, JobStopped, PermanentError, type StopReason } from "./errors.js";
export type * as api from "./generated/api.js";
export type { Duration } from "./generated/api.js";
export type { EnqueueOptions, Handler, HandlerOptions, Job, WorkflowContext } from "./job.js";
export { type TestJob, type TestRun, testHandler } from "./testing.js";
export type { InTransaction, Queryable, SqlPost } from "./transaction.js";
export type { Worker, WorkerOptions, WorkerState } from "./worker.js";
