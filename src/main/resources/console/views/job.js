// One job, with all that it has left behind.
import { cancelButton, changeButton, retryAfreshButton, retryButton } from "../actions/job.js";
import { dateTime, elapsed, when } from "../core/format.js";
import { entriesOf } from "../core/json.js";
import {
  alarm,
  badge,
  card,
  empty,
  errorBlock,
  facts,
  hasLostItsWorker,
  heading,
  jobBadges,
  jsonBlock,
  link,
} from "../parts/layout.js";
import { table } from "../parts/table.js";

const jobFacts = (job) =>
  facts({
    Queue: link(job.queue, "queue", { name: job.queue }),
    Attempt: `${job.attempt} of ${job.maxAttempts}`,
    Priority: job.priority,
    Key: job.key,
    Group: job.group && link(job.group, "jobs", { queue: job.queue, group: job.group }),
    Workflow:
      job.workflow &&
      link(`${job.workflow.undo ? "undo " : ""}${job.workflow.step}`, "workflow", { id: job.workflow.id }),
    Parent: job.parentId && link(`Job ${job.parentId}`, "job", { id: job.parentId }),
    "Follow-ups": job.state === "completed" && link("Jobs that it enqueued", "jobs", { parentId: job.id }),
    Created: dateTime(job.createdAt),
    Due: dateTime(job.runAt),
    [job.expired ? "Expired" : "Expires"]: job.expiresAt && dateTime(job.expiresAt),
    "Reason for cancelling": job.cancelReason,
    "Scheduled for": job.scheduledFor && dateTime(job.scheduledFor),
    Executor: job.executor,
    "Lease ends": job.leaseUntil && when(job.leaseUntil),
    Ended: job.endedAt && dateTime(job.endedAt),
    UID: job.uid,
    Trace: job.traceparent,
  });

const checkpointTable = (checkpoints) =>
  table(
    [
      ["Name", ([name]) => name, "name"],
      ["Value", ([, value]) => jsonBlock(value), "text"],
    ],
    entriesOf(checkpoints),
    ([name]) => name,
  );

const attemptTable = (attempts) =>
  table(
    [
      ["Attempt", (row) => (row.outcome === "released" ? "not counted" : row.attempt)],
      ["Outcome", (row) => badge(row.outcome ?? "running")],
      ["Took", (row) => row.endedAt && elapsed(row.startedAt, row.endedAt)],
      ["Executor", (row) => row.executor, "name"],
      ["Started", (row) => dateTime(row.startedAt)],
      ["Error", (row) => row.error && errorBlock(row.error), "text"],
    ],
    attempts,
    (row) => `${row.attempt} ${row.startedAt}`,
  );

const errorCard = (job) =>
  alarm(
    "error",
    job.state === "failed" ? "bad" : "warn",
    hasLostItsWorker(job) ? "Its worker died or hung while it held this job" : "Latest error",
    errorBlock(job.error),
  );

export async function job({ id = "" }, read) {
  const found = await read("get-job", { id });
  return [
    heading(
      [`Job ${id} `, jobBadges(found), found.cancelRequested && badge("asked to stop")],
      retryButton(found),
      retryAfreshButton(found),
      changeButton(found),
      cancelButton(found),
    ),
    found.error != null && errorCard(found),
    card(null, jobFacts(found)),
    found.progress != null && card("Progress", jsonBlock(found.progress)),
    card("Payload", jsonBlock(found.payload)),
    found.state === "completed" && card("Result", jsonBlock(found.result)),
    found.checkpoints != null && card("Checkpoints", checkpointTable(found.checkpoints)),
    card(
      "Attempts",
      found.attempts.length
        ? attemptTable(found.attempts)
        : empty("No attempts yet", "An attempt begins when an executor claims the job."),
    ),
  ];
}
