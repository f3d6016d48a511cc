package dev.dibs.client.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A typed method for each function of the server. A failed call throws {@link DibsException}. */
public abstract class Functions {
  private static final class Fields extends Request<Fields> {}

  /** Calls any function by its name, such as {@code set-queue}. */
  public abstract JsonNode call(String function, JsonNode request);

  /** A payload, result or other value of the application's, as JSON. */
  protected abstract JsonNode toJson(Object value);

  public Jobs.Enqueued enqueue(Enqueue request) {
    return send("enqueue", request, Jobs.Enqueued.class);
  }

  public Jobs.EnqueuedBatch enqueueBatch(List<Enqueue> jobs) {
    return send("enqueue-batch", new Fields().with("jobs", jobs), Jobs.EnqueuedBatch.class);
  }

  public Claims.Claimed claim(Claims.Claim request) {
    return send("claim", request, Claims.Claimed.class);
  }

  public Claims.Completed complete(Claims.Complete request) {
    return send("complete", request, Claims.Completed.class);
  }

  public Claims.CompletedBatch completeBatch(Claims.CompleteBatch request) {
    return send("complete-batch", request, Claims.CompletedBatch.class);
  }

  public Claims.Failed fail(Claims.Fail request) {
    return send("fail", request, Claims.Failed.class);
  }

  public Jobs.JobStatus release(String receipt, @Nullable Duration delay) {
    return send(
        "release",
        new Fields().with("receipt", receipt).with("delay", delay),
        Jobs.JobStatus.class);
  }

  public Claims.Heartbeat heartbeat(List<String> receipts, @Nullable Duration lease) {
    return send(
        "heartbeat",
        new Fields().with("receipts", receipts).with("lease", lease),
        Claims.Heartbeat.class);
  }

  public Claims.ProgressSet setProgress(String receipt, @Nullable Object progress) {
    return send(
        "set-progress",
        new Fields().with("receipt", receipt).withJson("progress", progress),
        Claims.ProgressSet.class);
  }

  public Claims.Checkpoint checkpoint(String receipt, String name, @Nullable Object value) {
    return send(
        "checkpoint",
        new Fields().with("receipt", receipt).with("name", name).withJson("value", value),
        Claims.Checkpoint.class);
  }

  public Jobs.StoredJob getJob(String id) {
    return send("get-job", new Fields().with("id", id), Jobs.StoredJob.class);
  }

  public Jobs.StoredJob getJob(Jobs.GetJob request) {
    return send("get-job", request, Jobs.StoredJob.class);
  }

  public Page<Jobs.StoredJob> listJobs(Jobs.ListJobs request) {
    return page("list-jobs", json(request), "jobs", Jobs.StoredJob.class);
  }

  public Page<Jobs.Executor> listExecutors(Jobs.ListExecutors request) {
    return page("list-executors", json(request), "executors", Jobs.Executor.class);
  }

  public Jobs.Activity getActivity(Jobs.GetActivity request) {
    return send("get-activity", request, Jobs.Activity.class);
  }

  public Jobs.JobStatus cancelJob(String id) {
    return send("cancel-job", new Fields().with("id", id), Jobs.JobStatus.class);
  }

  public Jobs.Cancelled cancelJobs(Jobs.CancelJobs request) {
    return send("cancel-jobs", request, Jobs.Cancelled.class);
  }

  public Jobs.JobStatus retryJob(String id) {
    return send("retry-job", new Fields().with("id", id), Jobs.JobStatus.class);
  }

  public Jobs.JobStatus retryJob(String id, boolean fresh) {
    return send(
        "retry-job", new Fields().with("id", id).with("fresh", fresh), Jobs.JobStatus.class);
  }

  public Jobs.Retried retryFailed(Jobs.RetryFailed request) {
    return send("retry-failed", request, Jobs.Retried.class);
  }

  public Jobs.JobStatus updateJob(Jobs.UpdateJob request) {
    return send("update-job", request, Jobs.JobStatus.class);
  }

  public Queues.QueueStatus setQueue(Queues.SetQueue request) {
    return send("set-queue", request, Queues.QueueStatus.class);
  }

  public Queues.QueueStatus getQueue(String queue) {
    return send("get-queue", new Fields().with("queue", queue), Queues.QueueStatus.class);
  }

  public Page<Queues.QueueStatus> listQueues(Queues.ListQueues request) {
    return page("list-queues", json(request), "queues", Queues.QueueStatus.class);
  }

  public Queues.QueueDeleted deleteQueue(String queue) {
    return send("delete-queue", new Fields().with("queue", queue), Queues.QueueDeleted.class);
  }

  public Schedules.Schedule setSchedule(Schedules.SetSchedule request) {
    return send("set-schedule", request, Schedules.Schedule.class);
  }

  public Schedules.Schedule getSchedule(String name) {
    return send("get-schedule", new Fields().with("name", name), Schedules.Schedule.class);
  }

  public Page<Schedules.Schedule> listSchedules(Schedules.ListSchedules request) {
    return page("list-schedules", json(request), "schedules", Schedules.Schedule.class);
  }

  public Schedules.SchedulePreview previewSchedule(Schedules.PreviewSchedule request) {
    return send("preview-schedule", request, Schedules.SchedulePreview.class);
  }

  public Schedules.SchedulePause pauseSchedule(String name) {
    return send("pause-schedule", new Fields().with("name", name), Schedules.SchedulePause.class);
  }

  public Schedules.SchedulePause resumeSchedule(String name) {
    return send("resume-schedule", new Fields().with("name", name), Schedules.SchedulePause.class);
  }

  public Schedules.ScheduleRun runSchedule(String name) {
    return send("run-schedule", new Fields().with("name", name), Schedules.ScheduleRun.class);
  }

  public Schedules.ScheduleDeleted deleteSchedule(String name) {
    return send(
        "delete-schedule", new Fields().with("name", name), Schedules.ScheduleDeleted.class);
  }

  public Workflows.WorkflowStarted startWorkflow(Workflows.StartWorkflow request) {
    return send("start-workflow", request, Workflows.WorkflowStarted.class);
  }

  public Workflows.Workflow getWorkflow(Workflows.GetWorkflow request) {
    return send("get-workflow", request, Workflows.Workflow.class);
  }

  public Page<Workflows.WorkflowSummary> listWorkflows(Workflows.ListWorkflows request) {
    return page("list-workflows", json(request), "workflows", Workflows.WorkflowSummary.class);
  }

  public Workflows.Signalled signalWorkflow(Workflows.SignalWorkflow request) {
    return send("signal-workflow", request, Workflows.Signalled.class);
  }

  public Workflows.WorkflowStatus cancelWorkflow(String id) {
    return send("cancel-workflow", new Fields().with("id", id), Workflows.WorkflowStatus.class);
  }

  public Ledger.Posted postTransaction(Ledger.Post request) {
    return send("post-transaction", request, Ledger.Posted.class);
  }

  public Ledger.PostedBatch postTransactionBatch(List<Ledger.Post> transactions) {
    return send(
        "post-transaction-batch",
        new Fields().with("transactions", transactions),
        Ledger.PostedBatch.class);
  }

  public Ledger.Corrected correctTransaction(Ledger.Correct request) {
    return send("correct-transaction", request, Ledger.Corrected.class);
  }

  public Ledger.Balance getBalance(Ledger.GetBalance request) {
    return send("get-balance", request, Ledger.Balance.class);
  }

  public Page<Ledger.Balance> listBalances(Ledger.ListBalances request) {
    return page("list-balances", json(request), "balances", Ledger.Balance.class);
  }

  public Page<Ledger.Balance> listSnapshots(Ledger.ListSnapshots request) {
    return page("list-snapshots", json(request), "balances", Ledger.Balance.class);
  }

  public Page<Ledger.Transaction> listTransactions(Ledger.ListTransactions request) {
    return page("list-transactions", json(request), "transactions", Ledger.Transaction.class);
  }

  public Page<Ledger.Gain> listGains(Ledger.ListGains request) {
    return page("list-gains", json(request), "gains", Ledger.Gain.class);
  }

  public Page<Ledger.Account> listAccounts(Ledger.ListAccounts request) {
    return page("list-accounts", json(request), "accounts", Ledger.Account.class);
  }

  public Ledger.Verified verifyLedger(Ledger.VerifyLedger request) {
    return send("verify-ledger", request, Ledger.Verified.class);
  }

  public Upkeep.Ticked tick() {
    return send("tick", new Fields(), Upkeep.Ticked.class);
  }

  public Upkeep.Reaped reap() {
    return send("reap", new Fields(), Upkeep.Reaped.class);
  }

  public Upkeep.Reaped reapExecutor(String executor) {
    return send("reap-executor", new Fields().with("executor", executor), Upkeep.Reaped.class);
  }

  public Upkeep.DatabaseCheck checkDatabase() {
    return send("check-database", new Fields(), Upkeep.DatabaseCheck.class);
  }

  public Upkeep.Key getKey() {
    return send("get-key", new Fields(), Upkeep.Key.class);
  }

  private <T> T send(String function, Request<?> request, Class<T> reply) {
    return Replies.read(call(function, json(request)), reply);
  }

  private <T> Page<T> page(String function, ObjectNode request, String field, Class<T> item) {
    JsonNode reply = call(function, request);
    return new Page<>(
        Replies.readAll(reply.path(field), item),
        reply.path("cursor").textValue(),
        cursor -> page(function, request.deepCopy().put("cursor", cursor), field, item));
  }

  private ObjectNode json(Request<?> request) {
    return request.toJson(this::toJson);
  }
}
