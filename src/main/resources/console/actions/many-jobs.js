// Retrying and cancelling all of a queue's jobs that match a filter.
import { call } from "../core/api.js";
import { plural } from "../core/format.js";
import { askBulk } from "../parts/bulk-dialog.js";
import { button } from "../parts/button.js";
import { REASON, reasonOf } from "../parts/dialog.js";

async function* walk(name, field, request) {
  let cursor;
  do {
    const reply = await call(name, { ...request, cursor });
    cursor = reply.cursor;
    yield reply[field];
  } while (cursor);
}

/** Just after the queue's newest job, by the server's clock. Jobs that come later were not counted, so they are spared. */
async function countedUntil({ queue, createdBefore }) {
  const { jobs } = await call("list-jobs", { queue, limit: 20 });
  const newest = Math.max(0, ...jobs.map((job) => Date.parse(job.createdAt))) + 1;
  return Date.parse(createdBefore) < newest ? createdBefore : new Date(newest).toISOString();
}

/** Says what the filter is, since the dialog covers it. */
function describeFilter({ state, retrying, search, group, createdAfter, createdBefore }) {
  const conditions = [
    state && `are ${retrying ? "retrying" : state}`,
    search && `contain “${search}”`,
    group && `are in the group “${group}”`,
    createdAfter && `were created after ${createdAfter}`,
    createdBefore && `were created before ${createdBefore}`,
  ].filter(Boolean);
  return `This covers all that ${conditions.join(" and ") || "are waiting, running or failed"}.`;
}

function whyOff({ queue, executor, parentId }) {
  if (!queue) return "filter by one queue first";
  return executor || parentId ? "it cannot go by executor or parent" : null;
}

export function retryAllButton(label, filter) {
  const state = filter.state ?? "failed";
  const effect = filter.retrying ? "Each falls due now" : "Each gets a fresh allowance of attempts";
  const run = () =>
    askBulk({
      title: `Retry jobs in ${filter.queue}?`,
      text: `${describeFilter({ ...filter, state })} ${effect}, and keeps its checkpoints.`,
      confirm: "Retry them",
      count: () => walk("retry-failed", "retried", { ...filter, state, dryRun: true }),
      change: () => walk("retry-failed", "retried", { ...filter, state }),
      describe: (total) => `${plural(total, "job")} will be retried.`,
      report: (done) => `Retried ${plural(done, "job")}`,
    });
  return (
    (filter.retrying || ["failed", "cancelled"].includes(state)) &&
    button({ label, about: JSON.stringify(filter), off: whyOff(filter), byFilter: true, run })
  );
}

export function cancelAllButton(label, filter) {
  const run = async () => {
    const request = { ...filter, createdBefore: await countedUntil(filter) };
    return askBulk({
      title: `Cancel jobs in ${filter.queue}?`,
      text: `${describeFilter(filter)} Running ones are asked to stop. If one is a step, its whole workflow will be undone.`,
      fields: [REASON],
      confirm: "Cancel them",
      danger: true,
      count: () => walk("cancel-jobs", "cancelled", { ...request, dryRun: true }),
      change: (values) => walk("cancel-jobs", "cancelled", { ...request, reason: reasonOf(values) }),
      describe: (total) => `${plural(total, "job")} will be cancelled.`,
      report: (done) => `Cancelled ${plural(done, "job")}`,
    });
  };
  const canMatch = !["completed", "cancelled"].includes(filter.state);
  return (
    canMatch && button({ label, about: JSON.stringify(filter), off: whyOff(filter), byFilter: true, danger: true, run })
  );
}
