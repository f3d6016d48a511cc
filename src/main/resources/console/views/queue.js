// One queue: how it stands, why its jobs fail, and its policy.
import { retryAllButton } from "../actions/many-jobs.js";
import { policyButton } from "../actions/policy.js";
import { deleteButton, pauseButton } from "../actions/queue.js";
import { count, when } from "../core/format.js";
import { readActivity } from "../parts/activity.js";
import { jobTable } from "../parts/job-table.js";
import { card, facts, heading, link } from "../parts/layout.js";
import { countTiles, queueBadges } from "../parts/queue-parts.js";

const EXAMPLES = 3;

async function failingJobs({ queue, retrying, counts }, read) {
  const pages = await Promise.all([
    retrying > 0 && read("list-jobs", { queue, retrying: true, limit: EXAMPLES }),
    counts.failed > 0 && read("list-jobs", { queue, state: "failed", limit: EXAMPLES }),
  ]);
  return pages.flatMap((page) => page.jobs ?? []);
}

const policyFacts = (queue) =>
  facts({
    "Due jobs": count(queue.due),
    "Oldest due job": when(queue.oldestDueAt),
    Lease: queue.lease,
    Attempts: queue.maxAttempts,
    Backoff: `${queue.backoff.initial} to ${queue.backoff.max}`,
    Order: queue.order === "fair" ? "groups take turns" : `${queue.order} first`,
    Retention: queue.retention,
    "Retention of failed jobs": queue.failedRetention ?? "for ever",
    "Cap on the queue": queue.concurrency,
    "Cap per executor": queue.executorConcurrency,
    "Cap per group": queue.groupConcurrency,
    "Groups in order": queue.fifo && `yes; on failure, ${queue.fifoOnFailure}`,
    "Rate limit": queue.rateLimit && `${queue.rateLimit.count} per ${queue.rateLimit.per}`,
    "Rate limit per group": queue.groupRateLimit && `${queue.groupRateLimit.count} per ${queue.groupRateLimit.per}`,
    "Queue told of failures": queue.onFailed && link(queue.onFailed, "jobs", { queue: queue.onFailed }),
    "Pushed to": queue.push?.url,
  });

export async function queue({ name = "" }, read) {
  const [found, activityCard] = await Promise.all([read("get-queue", { queue: name }), readActivity(name)]);
  const failing = await failingJobs(found, read);
  return [
    heading(
      [name, " ", queueBadges(found)],
      found.counts.failed > 0 && retryAllButton("Retry failed jobs", { queue: name }),
      pauseButton(found),
      policyButton(found),
      deleteButton(found),
    ),
    countTiles([found], { queue: name }),
    failing.length > 0 && card("Newest failing jobs", jobTable(failing)),
    activityCard(),
    card("Policy", policyFacts(found)),
  ];
}
