// Generated from the OpenAPI document by `node src/clients/generate.mjs`. Do not edit.
import type * as api from "./api.js";

/** A method for each function of Dibs. */
export abstract class Functions {
  abstract call<Reply>(name: string, request: object): Promise<Reply>;

  protected abstract items<Item>(name: string, field: string, request: object): AsyncGenerator<Item, void>;

  cancelJob(request: api.JobIdRequest): Promise<api.JobStatus> {
    return this.call("cancel-job", request);
  }

  cancelWorkflow(request: api.CancelWorkflowRequest): Promise<api.WorkflowStatus> {
    return this.call("cancel-workflow", request);
  }

  checkDatabase(request: api.NoFieldsInput = {}): Promise<api.DatabaseCheck> {
    return this.call("check-database", request);
  }

  claim(request: api.ClaimRequest): Promise<api.Claimed> {
    return this.call("claim", request);
  }

  complete(request: api.CompleteRequest): Promise<api.Completed> {
    return this.call("complete", request);
  }

  completeBatch(request: api.CompleteBatchRequest): Promise<api.CompletedBatch> {
    return this.call("complete-batch", request);
  }

  correctTransaction(request: api.CorrectRequest): Promise<api.Corrected> {
    return this.call("correct-transaction", request);
  }

  deleteSchedule(request: api.ScheduleNameInput): Promise<api.ScheduleDeleted> {
    return this.call("delete-schedule", request);
  }

  enqueueBatch(request: api.EnqueueBatchRequest): Promise<api.EnqueuedBatch> {
    return this.call("enqueue-batch", request);
  }

  fail(request: api.FailRequest): Promise<api.Failed> {
    return this.call("fail", request);
  }

  getActivity(request: api.GetActivityRequest = {}): Promise<api.Activity> {
    return this.call("get-activity", request);
  }

  getBalance(request: api.GetBalanceRequest): Promise<api.Balance> {
    return this.call("get-balance", request);
  }

  getJob(request: api.GetJobRequest = {}): Promise<api.Job> {
    return this.call("get-job", request);
  }

  getQueue(request: api.GetQueueRequest): Promise<api.Queue> {
    return this.call("get-queue", request);
  }

  getSchedule(request: api.ScheduleNameInput): Promise<api.Schedule> {
    return this.call("get-schedule", request);
  }

  getWorkflow(request: api.GetWorkflowRequest = {}): Promise<api.Workflow> {
    return this.call("get-workflow", request);
  }

  heartbeat(request: api.HeartbeatRequest): Promise<api.Heartbeat> {
    return this.call("heartbeat", request);
  }

  listAccounts(request: api.ListAccountsRequest = {}): Promise<api.Accounts> {
    return this.call("list-accounts", request);
  }

  /** Every item of `listAccounts`, fetched a page at a time. */
  iterateAccounts(request: api.ListAccountsRequest = {}): AsyncGenerator<api.Account, void> {
    return this.items("list-accounts", "accounts", request);
  }

  listBalances(request: api.ListBalancesRequest = {}): Promise<api.Balances> {
    return this.call("list-balances", request);
  }

  /** Every item of `listBalances`, fetched a page at a time. */
  iterateBalances(request: api.ListBalancesRequest = {}): AsyncGenerator<api.Balance, void> {
    return this.items("list-balances", "balances", request);
  }

  listExecutors(request: api.ListExecutorsRequest = {}): Promise<api.ExecutorList> {
    return this.call("list-executors", request);
  }

  /** Every item of `listExecutors`, fetched a page at a time. */
  iterateExecutors(request: api.ListExecutorsRequest = {}): AsyncGenerator<api.Executor, void> {
    return this.items("list-executors", "executors", request);
  }

  listJobs(request: api.ListJobsRequest = {}): Promise<api.JobList> {
    return this.call("list-jobs", request);
  }

  /** Every item of `listJobs`, fetched a page at a time. */
  iterateJobs(request: api.ListJobsRequest = {}): AsyncGenerator<api.Job, void> {
    return this.items("list-jobs", "jobs", request);
  }

  listQueues(request: api.ListQueuesRequest = {}): Promise<api.QueueList> {
    return this.call("list-queues", request);
  }

  /** Every item of `listQueues`, fetched a page at a time. */
  iterateQueues(request: api.ListQueuesRequest = {}): AsyncGenerator<api.Queue, void> {
    return this.items("list-queues", "queues", request);
  }

  listSchedules(request: api.ListSchedulesRequest = {}): Promise<api.ScheduleList> {
    return this.call("list-schedules", request);
  }

  /** Every item of `listSchedules`, fetched a page at a time. */
  iterateSchedules(request: api.ListSchedulesRequest = {}): AsyncGenerator<api.Schedule, void> {
    return this.items("list-schedules", "schedules", request);
  }

  listSnapshots(request: api.ListSnapshotsRequest): Promise<api.Balances> {
    return this.call("list-snapshots", request);
  }

  /** Every item of `listSnapshots`, fetched a page at a time. */
  iterateSnapshots(request: api.ListSnapshotsRequest): AsyncGenerator<api.Balance, void> {
    return this.items("list-snapshots", "balances", request);
  }

  listTransactions(request: api.ListTransactionsRequest = {}): Promise<api.Transactions> {
    return this.call("list-transactions", request);
  }

  /** Every item of `listTransactions`, fetched a page at a time. */
  iterateTransactions(request: api.ListTransactionsRequest = {}): AsyncGenerator<api.Transaction, void> {
    return this.items("list-transactions", "transactions", request);
  }

  listWorkflows(request: api.ListWorkflowsRequest = {}): Promise<api.WorkflowList> {
    return this.call("list-workflows", request);
  }

  /** Every item of `listWorkflows`, fetched a page at a time. */
  iterateWorkflows(request: api.ListWorkflowsRequest = {}): AsyncGenerator<api.WorkflowSummary, void> {
    return this.items("list-workflows", "workflows", request);
  }

  pauseSchedule(request: api.ScheduleNameInput): Promise<api.SchedulePause> {
    return this.call("pause-schedule", request);
  }

  postTransaction(request: api.PostRequest): Promise<api.Posted> {
    return this.call("post-transaction", request);
  }

  postTransactionBatch(request: api.PostBatchRequest): Promise<api.PostedBatch> {
    return this.call("post-transaction-batch", request);
  }

  previewSchedule(request: api.PreviewScheduleRequest = {}): Promise<api.SchedulePreview> {
    return this.call("preview-schedule", request);
  }

  reap(request: api.NoFieldsInput = {}): Promise<api.Reaped> {
    return this.call("reap", request);
  }

  release(request: api.ReleaseRequest): Promise<api.JobStatus> {
    return this.call("release", request);
  }

  resumeSchedule(request: api.ScheduleNameInput): Promise<api.SchedulePause> {
    return this.call("resume-schedule", request);
  }

  retryFailed(request: api.RetryFailedRequest): Promise<api.Retried> {
    return this.call("retry-failed", request);
  }

  retryJob(request: api.JobIdRequest): Promise<api.JobStatus> {
    return this.call("retry-job", request);
  }

  setQueue(request: api.SetQueueRequest): Promise<api.Queue> {
    return this.call("set-queue", request);
  }

  setSchedule(request: api.SetScheduleRequest): Promise<api.Schedule> {
    return this.call("set-schedule", request);
  }

  startWorkflow(request: api.StartWorkflowRequest): Promise<api.WorkflowStarted> {
    return this.call("start-workflow", request);
  }

  tick(request: api.NoFieldsInput = {}): Promise<api.Report> {
    return this.call("tick", request);
  }

  verifyLedger(request: api.VerifyRequest = {}): Promise<api.Verified> {
    return this.call("verify-ledger", request);
  }
}
