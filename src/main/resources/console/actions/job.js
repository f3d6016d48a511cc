// What can be done to one job.
import { call } from "../core/api.js";
import { indent, TypedJson } from "../core/json.js";
import { button } from "../parts/button.js";
import { ask } from "../parts/dialog.js";

const CHANGES = [
  { name: "payload", label: "Payload", type: "json" },
  { name: "priority", label: "Priority", type: "number" },
  { name: "maxAttempts", label: "Attempts in all", type: "number" },
  { name: "runAt", label: "Due (empty for now)", type: "instant" },
];

async function retry(id, fresh) {
  await call("retry-job", { id, fresh });
  return `Job ${id} is waiting again`;
}

const canRetry = (job) => ["failed", "cancelled"].includes(job.state);

export const retryButton = (job) =>
  canRetry(job) && button({ label: "Retry", about: job.id, run: () => retry(job.id, false) });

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
      confirm: workflow && !workflow.undo ? "Cancel and undo the workflow" : "Cancel the job",
      danger: true,
      submit: async () =>
        (await call("cancel-job", { id })).state === "running" ? `Asked job ${id} to stop` : `Cancelled job ${id}`,
    });
  const isOpen = ["waiting", "running", "failed"].includes(job.state) && !job.cancelRequested;
  return isOpen && button({ label: "Cancel", about: id, danger: true, run });
}

async function update(id, { payload, priority, maxAttempts, runAt }) {
  await call("update-job", {
    id,
    payload: payload === undefined ? undefined : new TypedJson("The payload", payload),
    priority: priority ? Number(priority) : undefined,
    maxAttempts: maxAttempts ? Number(maxAttempts) : undefined,
    runAt: runAt || undefined,
    delay: runAt === "" ? "0s" : undefined,
  });
  return `Changed job ${id}`;
}

export function changeButton(job) {
  const run = () =>
    ask({
      title: `Change job ${job.id}`,
      text: job.state === "failed" && "It stays failed until it is retried.",
      fields: CHANGES,
      values: { ...job, payload: indent(job.payload ?? "null") },
      confirm: "Save",
      submit: async (_, changed) => (Object.keys(changed).length ? update(job.id, changed) : "Nothing was changed"),
    });
  const off = job.workflow && "the job belongs to a workflow";
  return ["waiting", "failed"].includes(job.state) && button({ label: "Change", about: job.id, off, run });
}
