// Where the Java client's names differ from the document's. A new function or field needs nothing here. An entry stays
// once it is released, since programs are compiled against it.

/** The classes that hold the records. A record goes in the first whose functions use it. */
export const HOLDERS = [
  ["Jobs", /-jobs?$|^enqueue|^retry-failed$|-executors$|-activity$/, "the functions that read and manage jobs"],
  ["Queues", /queue/, "the functions for queues"],
  ["Schedules", /schedule/, "the functions for schedules"],
  ["Workflows", /workflow/, "the functions for workflows"],
  ["Ledger", /trans(action|fer)|balance|snapshot|gain|account|ledger/, "the ledger's functions. Every amount is exact"],
  ["Claims", /^(claim|complete|fail|release|heartbeat|checkpoint|set-progress)/, "the functions that a worker calls"],
  ["Upkeep", /./, "the functions that look after a server"],
];

/** The one request that has a file of its own. */
export const TOP_LEVEL = "EnqueueRequest";

/** By default a class has its schema's name, less `Request` or `Input`. */
export const CLASSES = {
  BackoffInput: "SetBackoff",
  CheckpointRequest: "CheckpointRequest",
  Field: "Difference",
  HeartbeatRequest: "HeartbeatRequest",
  Job: "StoredJob",
  JobIdRequest: "CancelJob",
  JobsCancelled: "Cancelled",
  PushSettingsInput: "SetPush",
  Queue: "QueueStatus",
  RateLimitInput: "SetRateLimit",
  Report: "Ticked",
  ScheduledJobInput: "JobTemplate",
  Step: "StepStatus",
  Undo: "UndoStatus",
  VerifyRequest: "VerifyLedger",
};

/** The classes that have the setters of these fields for these requests. */
export const BASES = {
  ClaimOptions: { requests: ["ClaimRequest", "NextRequest"], fields: "limit maxHeld lease requestId ahead" },
  Filter: {
    requests: ["ListJobsRequest", "CancelJobsRequest", "RetryFailedRequest"],
    fields: "state group search retrying createdAfter createdBefore cursor",
  },
  Prices: {
    requests: ["PostRequest", "CorrectRequest"],
    fields: "unitPrice localUnitPrice total localTotal fee localFee",
  },
};

/**
 * By default an enum has its field's name, and lies in its record's holder. These are by schema or holder, and field.
 * Null leaves the values as strings.
 */
export const ENUMS = {
  "Attempt.outcome": "Jobs.AttemptOutcome",
  "Claims.state": "Jobs.State",
  "DatabaseCheck.status": "Upkeep.Severity",
  "Finding.kind": null,
  "Key.scopes": null,
  "ListTransactionsRequest.order": "Ledger.TransactionOrder",
  "Mismatch.kind": "Ledger.MismatchKind",
  "Step.state": "Workflows.StepState",
  "Undo.state": "Workflows.StepState",
  "Workflows.state": "Workflows.WorkflowState",
};

/** Fields whose own names Java does not allow for a method. */
export const MEMBERS = { void: "voided", wait: "waitUpTo" };

/** The parameters' types that say more than the document does. */
export const PARAMETERS = { needs: "String...", timeZone: "ZoneId" };

/** The requests in which null restores a default, so that numbers and flags are boxed. */
export const PATCHES = ["SetQueueRequest"];

/** Each request has a constructor for its required fields. These have more. */
export const CONSTRUCTORS = {
  ClaimRequest: ["queue executor", "queues executor"],
  NextRequest: ["queue executor", "queues executor"],
  PostRequest: ["token side quantity"],
  StepRequest: ["name queue"],
};

/**
 * A method takes a request, or the fields themselves if all are required. These also take the fields that are listed,
 * whatever they gain later.
 */
export const SHORTHANDS = {
  "cancel-job": ["id"],
  "cancel-workflow": ["id"],
  "check-database": [""],
  checkpoint: ["receipt name value"],
  "delete-queue": ["queue"],
  "delete-schedule": ["name"],
  "enqueue-batch": ["jobs"],
  "get-job": ["id"],
  "get-key": [""],
  "get-queue": ["queue"],
  "get-schedule": ["name"],
  heartbeat: ["receipts lease"],
  "pause-schedule": ["name"],
  "post-transaction-batch": ["transactions"],
  reap: [""],
  "reap-executor": ["executor"],
  release: ["receipt delay"],
  "resume-schedule": ["name"],
  "retry-job": ["id", "id fresh"],
  "run-schedule": ["name"],
  "set-progress": ["receipt progress"],
  tick: [""],
};
