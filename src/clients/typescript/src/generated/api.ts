// Generated from the OpenAPI document by `node src/clients/generate.mjs`. Do not edit.

/** Such as "500ms", "1h30m", "7d" or "PT10M". A number is seconds. */
export type Duration = string | number;

/** A string, so that it never passes through a float. */
export type Decimal = string;

export interface Account {
  account: string;
  tokens: number;
}

export interface Accounts {
  accounts: Array<Account>;
  cursor: string | null;
}

export interface Activity {
  minutes: Array<Minute>;
}

export interface Attempt {
  attempt: number;
  executor: string;
  startedAt: string;
  endedAt: string | null;
  outcome: "completed" | "failed" | "timed_out" | (string & {}) | null;
  error: string | null;
}

export interface Backoff {
  initial: string | null;
  max: string | null;
}

export interface BackoffInput {
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  initial?: Duration | null | undefined;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  max?: Duration | null | undefined;
}

export interface Balance {
  account: string;
  token: string;
  date: string | null;
  amount: Decimal;
  meanPrice: Decimal;
  cost: Decimal;
  realizedGain: Decimal;
  localMeanPrice: Decimal | null;
  localCost: Decimal | null;
  localRealizedGain: Decimal | null;
}

export interface Balances {
  balances: Array<Balance>;
  cursor: string | null;
}

export interface CancelWorkflowRequest {
  id: string;
}

export interface ClaimRequest {
  queue: string;
  executor: string;
  limit?: number | null | undefined;
  maxHeld?: number | null | undefined;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  lease?: Duration | null | undefined;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  wait?: Duration | null | undefined;
  requestId?: string | null | undefined;
}

export interface Claimed {
  jobs: Array<ClaimedJob>;
}

export interface ClaimedJob {
  id: string;
  queue: string;
  /** Any JSON. */
  payload: unknown;
  attempt: number;
  maxAttempts: number;
  receipt: string;
  leaseUntil: string;
  key?: string;
  group?: string;
  scheduledFor?: string;
  /** Any JSON. */
  workflow?: unknown;
}

export interface CompleteBatchRequest {
  jobs: ReadonlyArray<JobResultInput>;
  next?: NextRequest | null | undefined;
}

export interface CompleteRequest {
  receipt: string;
  /** Any JSON. */
  result?: unknown | undefined;
  enqueue?: ReadonlyArray<EnqueueRequest> | null | undefined;
  post?: ReadonlyArray<PostRequest> | null | undefined;
  next?: NextRequest | null | undefined;
}

export interface Completed {
  id: string;
  state: "waiting" | "running" | "completed" | "failed" | "cancelled" | (string & {});
  replayed: boolean;
  enqueued: Array<string>;
  posted: Array<string>;
  next?: Array<ClaimedJob>;
}

export interface CompletedBatch {
  jobs: Array<CompletedOrLost>;
  next?: Array<ClaimedJob>;
}

export interface CompletedOrLost {
  id?: string;
  state?: "waiting" | "running" | "completed" | "failed" | "cancelled" | (string & {});
  replayed?: boolean;
  enqueued?: Array<string>;
  posted?: Array<string>;
  code?: string;
}

export interface CorrectRequest {
  id: string;
  reason: string;
  void?: boolean | null | undefined;
  side?: "buy" | "sell" | null | undefined;
  /** A decimal with up to 24 digits on each side of the point. */
  quantity?: Decimal | null | undefined;
  /** A decimal with up to 24 digits on each side of the point. */
  unitPrice?: Decimal | null | undefined;
  /** A decimal with up to 24 digits on each side of the point. */
  localUnitPrice?: Decimal | null | undefined;
  /** A decimal with up to 24 digits on each side of the point. */
  fee?: Decimal | null | undefined;
  /** A decimal with up to 24 digits on each side of the point. */
  localFee?: Decimal | null | undefined;
}

export interface Corrected {
  balance: Balance;
}

export interface Correction {
  reason: string;
  correctedAt: string;
  voided: boolean;
  side: "buy" | "sell" | (string & {});
  quantity: Decimal;
  unitPrice: Decimal;
  localUnitPrice: Decimal | null;
  fee: Decimal;
  localFee: Decimal | null;
}

export interface Counts {
  waiting: number;
  running: number;
  completed: number;
  failed: number;
  cancelled: number;
}

export interface DatabaseCheck {
  status: "ok" | "warning" | "alert" | (string & {});
  findings: Array<Finding>;
  notes: Array<string>;
}

export interface EnqueueBatchRequest {
  jobs: ReadonlyArray<EnqueueRequest>;
}

export interface EnqueueRequest {
  queue: string;
  /** Any JSON. */
  payload?: unknown | undefined;
  priority?: number | null | undefined;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  delay?: Duration | null | undefined;
  runAt?: Date | string | null | undefined;
  maxAttempts?: number | null | undefined;
  group?: string | null | undefined;
  key?: string | null | undefined;
  unique?: boolean | null | undefined;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  oncePer?: Duration | null | undefined;
}

export interface Enqueued {
  id: string;
  created: boolean;
  state: "waiting" | "running" | "completed" | "failed" | "cancelled" | (string & {});
}

export interface EnqueuedBatch {
  jobs: Array<Enqueued>;
}

export interface Executor {
  executor: string;
  running: number;
  queueCount: number;
  oldestStartedAt: string;
  firstLeaseUntil: string;
}

export interface ExecutorList {
  executors: Array<Executor>;
  cursor: string | null;
}

export interface FailRequest {
  receipt: string;
  error?: string | null | undefined;
  retry?: boolean | null | undefined;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  retryIn?: Duration | null | undefined;
  noEffect?: boolean | null | undefined;
}

export interface Failed {
  id: string;
  state: "waiting" | "running" | "completed" | "failed" | "cancelled" | (string & {});
  runAt?: string;
  replayed: boolean;
}

export interface Field {
  field: string;
  stored: string | null;
  expected: string | null;
}

export interface Finding {
  kind: "long_transaction" | "lock_wait" | "dead_tuples" | "pool_usage" | "replication_lag" | (string & {});
  severity: "ok" | "warning" | "alert" | (string & {});
  detail: string;
  advice: string;
  pid?: number;
  blockedBy?: Array<number>;
  table?: string;
  slot?: string;
}

export interface GetActivityRequest {
  queue?: string | null | undefined;
  minutes?: number | null | undefined;
}

export interface GetBalanceRequest {
  account?: string | null | undefined;
  token: string;
  date?: string | null | undefined;
}

export interface GetJobRequest {
  id?: string | null | undefined;
  queue?: string | null | undefined;
  key?: string | null | undefined;
}

export interface GetQueueRequest {
  queue: string;
}

export interface GetWorkflowRequest {
  id?: string | null | undefined;
  name?: string | null | undefined;
  key?: string | null | undefined;
}

export interface Heartbeat {
  claims: Array<Held>;
}

export interface HeartbeatRequest {
  receipts: ReadonlyArray<string>;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  lease?: Duration | null | undefined;
}

export interface Held {
  held: boolean;
  leaseUntil?: string;
  cancelRequested?: boolean;
}

export interface Job {
  id: string;
  queue: string;
  state: "waiting" | "running" | "completed" | "failed" | "cancelled" | (string & {});
  /** Any JSON. */
  payload: unknown;
  priority: number;
  attempt: number;
  maxAttempts: number;
  createdAt: string;
  runAt: string;
  key?: string;
  group?: string;
  scheduledFor?: string;
  /** Any JSON. */
  workflow?: unknown;
  executor: string | null;
  leaseUntil: string | null;
  cancelRequested: boolean;
  endedAt: string | null;
  /** Any JSON. */
  result: unknown;
  error: string | null;
  attempts?: Array<Attempt>;
}

export interface JobIdRequest {
  id: string;
}

export interface JobList {
  jobs: Array<Job>;
  cursor: string | null;
}

export interface JobResultInput {
  receipt: string;
  /** Any JSON. */
  result?: unknown | undefined;
}

export interface JobStatus {
  id: string;
  state: "waiting" | "running" | "completed" | "failed" | "cancelled" | (string & {});
}

export interface ListAccountsRequest {
  limit?: number | null | undefined;
  cursor?: string | null | undefined;
}

export interface ListBalancesRequest {
  account?: string | null | undefined;
  date?: string | null | undefined;
  limit?: number | null | undefined;
  cursor?: string | null | undefined;
}

export interface ListExecutorsRequest {
  limit?: number | null | undefined;
  cursor?: string | null | undefined;
}

export interface ListJobsRequest {
  queue?: string | null | undefined;
  state?: "waiting" | "running" | "completed" | "failed" | "cancelled" | null | undefined;
  group?: string | null | undefined;
  executor?: string | null | undefined;
  limit?: number | null | undefined;
  cursor?: string | null | undefined;
}

export interface ListQueuesRequest {
  limit?: number | null | undefined;
  cursor?: string | null | undefined;
}

export interface ListSchedulesRequest {
  limit?: number | null | undefined;
  cursor?: string | null | undefined;
}

export interface ListSnapshotsRequest {
  account?: string | null | undefined;
  token: string;
  from?: string | null | undefined;
  to?: string | null | undefined;
  limit?: number | null | undefined;
  cursor?: string | null | undefined;
}

export interface ListTransactionsRequest {
  account?: string | null | undefined;
  token?: string | null | undefined;
  limit?: number | null | undefined;
  cursor?: string | null | undefined;
}

export interface ListWorkflowsRequest {
  name?: string | null | undefined;
  state?: "running" | "completed" | "undoing" | "undone" | "stuck" | null | undefined;
  limit?: number | null | undefined;
  cursor?: string | null | undefined;
}

export interface Minute {
  start: string;
  completed: number;
  failed: number;
}

export interface Mismatch {
  account: string;
  token: string;
  date: string;
  kind: "missing" | "unexpected" | "different" | (string & {});
  fields: Array<Field>;
}

export interface NextRequest {
  queue: string;
  executor: string;
  limit?: number | null | undefined;
  maxHeld?: number | null | undefined;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  lease?: Duration | null | undefined;
  requestId?: string | null | undefined;
}

export type NoFieldsInput = Record<string, never>;

export interface Original {
  side: "buy" | "sell" | (string & {});
  quantity: Decimal;
  unitPrice: Decimal;
  localUnitPrice: Decimal | null;
  fee: Decimal;
  localFee: Decimal | null;
}

export interface PostBatchRequest {
  transactions: ReadonlyArray<PostRequest>;
}

export interface PostRequest {
  account?: string | null | undefined;
  token: string;
  side: "buy" | "sell";
  /** A decimal with up to 24 digits on each side of the point. */
  quantity: Decimal;
  /** A decimal with up to 24 digits on each side of the point. */
  unitPrice: Decimal;
  /** A decimal with up to 24 digits on each side of the point. */
  localUnitPrice?: Decimal | null | undefined;
  /** A decimal with up to 24 digits on each side of the point. */
  fee?: Decimal | null | undefined;
  /** A decimal with up to 24 digits on each side of the point. */
  localFee?: Decimal | null | undefined;
  date?: string | null | undefined;
  key?: string | null | undefined;
  enqueue?: ReadonlyArray<EnqueueRequest> | null | undefined;
}

export interface Posted {
  id: string;
  created: boolean;
  voided: boolean;
  balance: Balance;
  enqueued: Array<string>;
}

export interface PostedBatch {
  transactions: Array<Posted>;
}

export interface PreviewScheduleRequest {
  cron?: string | null | undefined;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  every?: Duration | null | undefined;
  timeZone?: string | null | undefined;
  from?: Date | string | null | undefined;
  count?: number | null | undefined;
}

export interface Push {
  url: string;
  timeout: string;
  ack: "reply" | "receipt" | (string & {});
}

export interface PushSettingsInput {
  url: string;
  secret: string;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  timeout?: Duration | null | undefined;
  ack?: "reply" | "receipt" | null | undefined;
}

export interface Queue {
  queue: string;
  lease: string;
  maxAttempts: number;
  backoff: Backoff;
  order: "oldest" | "newest" | (string & {});
  paused: boolean;
  concurrency: number | null;
  executorConcurrency: number | null;
  groupConcurrency: number | null;
  fifo: boolean;
  fifoOnFailure: "hold" | "skip" | (string & {});
  rateLimit: RateLimit | null;
  retention: string;
  push: Push | null;
  oldestDueAt: string | null;
  counts: Counts;
  heldGroups: number;
}

export interface QueueList {
  queues: Array<Queue>;
  cursor: string | null;
}

export interface RateLimit {
  count: number;
  per: string;
}

export interface RateLimitInput {
  count: number;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  per: Duration;
}

export interface Reaped {
  reaped: number;
  more: boolean;
}

export interface ReleaseRequest {
  receipt: string;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  delay?: Duration | null | undefined;
}

export interface Report {
  reaped: number;
  fired: number;
  pruned: number;
  more: boolean;
  nextDueAt: string | null;
}

export interface Retried {
  retried: number;
  more: boolean;
}

export interface RetryFailedRequest {
  queue: string;
}

export interface Schedule {
  name: string;
  cron: string | null;
  every: string | null;
  timeZone: string;
  job: ScheduledJob;
  missed: "latest" | "all" | (string & {});
  paused: boolean;
  nextRunAt: string | null;
  lastRunAt: string | null;
  lastJobId: string | null;
  error: string | null;
}

export interface ScheduleDeleted {
  deleted: boolean;
}

export interface ScheduleList {
  schedules: Array<Schedule>;
  cursor: string | null;
}

export interface ScheduleNameInput {
  name: string;
}

export interface SchedulePause {
  name: string;
  paused: boolean;
  nextRunAt: string | null;
}

export interface SchedulePreview {
  runs: Array<string>;
}

export interface ScheduledJob {
  queue: string;
  /** Any JSON. */
  payload: unknown;
  priority: number | null;
  maxAttempts: number | null;
  group: string | null;
}

export interface ScheduledJobInput {
  queue: string;
  /** Any JSON. */
  payload?: unknown | undefined;
  priority?: number | null | undefined;
  maxAttempts?: number | null | undefined;
  group?: string | null | undefined;
}

export interface SetQueueRequest {
  queue: string;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  lease?: Duration | null | undefined;
  maxAttempts?: number | null | undefined;
  backoff?: BackoffInput | null | undefined;
  order?: "oldest" | "newest" | null | undefined;
  paused?: boolean | null | undefined;
  concurrency?: number | null | undefined;
  executorConcurrency?: number | null | undefined;
  groupConcurrency?: number | null | undefined;
  fifo?: boolean | null | undefined;
  fifoOnFailure?: "hold" | "skip" | null | undefined;
  rateLimit?: RateLimitInput | null | undefined;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  retention?: Duration | null | undefined;
  push?: PushSettingsInput | null | undefined;
}

export interface SetScheduleRequest {
  name: string;
  cron?: string | null | undefined;
  /** A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds. */
  every?: Duration | null | undefined;
  timeZone?: string | null | undefined;
  job: ScheduledJobInput;
  missed?: "latest" | "all" | null | undefined;
  paused?: boolean | null | undefined;
}

export interface StartWorkflowRequest {
  name: string;
  key?: string | null | undefined;
  /** Any JSON. */
  input?: unknown | undefined;
  steps: ReadonlyArray<StepRequest>;
}

export interface Step {
  name: string;
  queue: string;
  needs: Array<string> | null;
  state: "pending" | "waiting" | "running" | "completed" | "failed" | "cancelled" | "skipped" | (string & {});
  jobId: string | null;
  /** Any JSON. */
  result: unknown;
  undo: Undo | null;
  undoJobId: string | null;
}

export interface StepRequest {
  name: string;
  queue: string;
  /** Any JSON. */
  payload?: unknown | undefined;
  priority?: number | null | undefined;
  maxAttempts?: number | null | undefined;
  group?: string | null | undefined;
  needs?: ReadonlyArray<string> | null | undefined;
  undo?: UndoRequest | null | undefined;
}

export interface Transaction {
  id: string;
  account: string;
  token: string;
  side: "buy" | "sell" | (string & {});
  quantity: Decimal;
  unitPrice: Decimal;
  localUnitPrice: Decimal | null;
  fee: Decimal;
  localFee: Decimal | null;
  date: string;
  key: string | null;
  postedAt: string;
  voided: boolean;
  correctionCount: number;
  corrections: Array<Correction>;
  original?: Original;
}

export interface Transactions {
  transactions: Array<Transaction>;
  cursor: string | null;
}

export interface Undo {
  queue: string;
  state: "pending" | "waiting" | "running" | "completed" | "failed" | "cancelled" | "skipped" | (string & {});
}

export interface UndoRequest {
  queue: string;
  /** Any JSON. */
  payload?: unknown | undefined;
  maxAttempts?: number | null | undefined;
}

export interface Verified {
  checked: number;
  mismatches: Array<Mismatch>;
  cursor: string | null;
}

export interface VerifyRequest {
  account?: string | null | undefined;
  token?: string | null | undefined;
  cursor?: string | null | undefined;
}

export interface Workflow {
  id: string;
  name: string;
  key: string | null;
  state: "running" | "completed" | "undoing" | "undone" | "stuck" | (string & {});
  failedStep: string | null;
  createdAt: string;
  endedAt: string | null;
  /** Any JSON. */
  input: unknown;
  steps: Array<Step>;
  omitted: Array<string>;
}

export interface WorkflowList {
  workflows: Array<WorkflowSummary>;
  cursor: string | null;
}

export interface WorkflowStarted {
  id: string;
  created: boolean;
  state: "running" | "completed" | "undoing" | "undone" | "stuck" | (string & {});
}

export interface WorkflowStatus {
  id: string;
  state: "running" | "completed" | "undoing" | "undone" | "stuck" | (string & {});
}

export interface WorkflowSummary {
  id: string;
  name: string;
  key: string | null;
  state: "running" | "completed" | "undoing" | "undone" | "stuck" | (string & {});
  failedStep: string | null;
  stepCount: number;
  createdAt: string;
  endedAt: string | null;
}
