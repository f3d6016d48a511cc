// What can be done to one job.
import { call } from "../core/api.js";
import { indent, TypedJson } from "../core/json.js";
import { button } from "../parts/button.js";
import { ask, REASON, reasonOf } from "../parts/dialog.js";
import { standingOf } from "../parts/layout.js";

const CHANGES = [
  { name: "payload", label: "Payload", type: "json" },
  { name: "priority", label: "Priority", type: "number" },
  { name: "maxAttempts", label: "Attempts in all", type: "number" },
  { name: "runAt", label: "Due (empty for now)", type: "instant" },
];

const FRESH = { "not chosen": undefined, "keep them": false, "delete them": true };
const CHECKPOINTS = { name: "checkpoints", label: "Checkpoints", choices: Object.keys(FRESH) };

const superseded = (id) => `Job ${id} is cancelled, since a newer job has superseded it`;

async function retry(id, fresh) {
  const { state } = await call("retry-job", { id, fresh });
  return state === "cancelled" ? superseded(id) : `Job ${id} is waiting again`;
}

const canRetry = (job) => ["failed", "cancelled"].includes(job.state);

export function retryButton(job) {
  const { id } = job;
  if (canRetry(job)) return button({ label: "Retry", about: id, run: () => retry(id, false) });
  const run = async () => {
    const { state } = await call("update-job", { id, delay: "0s" });
    return { cancelled: superseded(id), failed: `Job ${id} has failed meanwhile` }[state] ?? `Job ${id} is due now`;
  };
  const off = job.workflow && "a workflow’s jobs are hurried only by “Retry all that match” under Jobs";
  return standingOf(job) === "retrying" && button({ label: "Retry now", about: id, off, run });
}

export function retryAfreshButton(job) {
  const run = () =>
    ask({
      title: `Retry job ${job.id} from the start?`,
      text: "Its checkpoints are deleted, so the work that they stand for is done again.",
      confirm: "Delete them and retry",
      danger: true,
      submit: () => retry(job.id, true),
    });
  return canRetry(job) && job.checkpoints != null && button({ label: "Retry afresh", about: job.id, run });
}

function cancelWarning({ state, workflow }) {
  if (workflow?.undo)
    return `This job undoes the step “${workflow.step}”. Workflow ${workflow.id} will be stuck until the job is retried.`;
  if (workflow)
    return `This job is the step “${workflow.step}” of workflow ${workflow.id}. The whole workflow will be undone, which cannot be taken back.`;
  return state === "running"
    ? "Its executor is asked to stop, and may still complete it."
    : "It can be retried until it is pruned.";
}

export function cancelButton(job) {
  const { id, workflow } = job;
  const run = () =>
    ask({
      title: `Cancel job ${id}?`,
      text: cancelWarning(job),
      fields: [REASON],
      confirm: workflow && !workflow.undo ? "Cancel and undo the workflow" : "Cancel the job",
      danger: true,
      async submit(values) {
        const { state } = await call("cancel-job", { id, reason: reasonOf(values) });
        return state === "running" ? `Asked job ${id} to stop` : `Cancelled job ${id}`;
      },
    });
  const isOpen = ["waiting", "running", "failed"].includes(job.state) && !job.cancelRequested;
  return isOpen && button({ label: "Cancel", about: id, danger: true, run });
}

async function update(job, { payload, priority, maxAttempts, runAt, checkpoints }) {
  const { id } = job;
  const fresh = FRESH[checkpoints];
  if (payload !== undefined && job.checkpoints != null && fresh === undefined) {
    throw new Error("choose whether to keep or delete its checkpoints, which were made with the old payload");
  }
  const { state } = await call("update-job", {
    id,
    fresh,
    payload: payload === undefined ? undefined : new TypedJson("The payload", payload),
    priority: priority ? Number(priority) : undefined,
    maxAttempts: maxAttempts ? Number(maxAttempts) : undefined,
    runAt: runAt || undefined,
    delay: runAt === "" ? "0s" : undefined,
  });
  return state === "cancelled" ? superseded(id) : `Changed job ${id}`;
}

export function changeButton(job) {
  const run = () =>
    ask({
      title: `Change job ${job.id}`,
      text: job.state === "failed" && "It stays failed until it is retried.",
      fields: job.checkpoints == null ? CHANGES : [...CHANGES, CHECKPOINTS],
      values: { ...job, payload: indent(job.payload ?? "null") },
      confirm: "Save",
      submit: async (_, changed) => (Object.keys(changed).length ? update(job, changed) : "Nothing was changed"),
    });
  const off = job.workflow && "the job belongs to a workflow";
  return ["waiting", "failed"].includes(job.state) && button({ label: "Change", about: job.id, off, run });
}
