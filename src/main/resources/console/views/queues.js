// All queues, with those in trouble first.
import { pauseButton } from "../actions/queue.js";
import { readAll } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, decimal, plural, when } from "../core/format.js";
import { readActivity } from "../parts/activity.js";
import { filters } from "../parts/filters.js";
import { card, chip, empty, heading, link, note } from "../parts/layout.js";
import { countOf, countTiles, queueBadges, toneOfCount } from "../parts/queue-parts.js";
import { pageOf, table } from "../parts/table.js";

const MOST_PAGES = 10;
const ROWS = 100;

/** Retries are trouble now, while failed jobs may be old news. */
const urgencyOf = (queue) => (queue.retrying > 0 ? 2 : queue.counts.failed > 0 ? 1 : 0);

function policyChips(queue) {
  const chips = [
    queue.concurrency && `${queue.concurrency} at once`,
    queue.executorConcurrency && `${queue.executorConcurrency} per executor`,
    queue.groupConcurrency && `${queue.groupConcurrency} per group`,
    queue.fifo && "fifo",
    queue.rateLimit && `${queue.rateLimit.count} per ${queue.rateLimit.per}`,
    queue.groupRateLimit && `${queue.groupRateLimit.count} per ${queue.groupRateLimit.per} per group`,
    { newest: "newest first", fair: "fair" }[queue.order],
    queue.push && "push",
  ].filter(Boolean);
  return chips.length ? chips.map((text) => chip(text)) : null;
}

function countColumn(state) {
  const cell = (queue) => {
    const number = countOf(queue, state);
    if (number === 0) return h("span", { class: "zero" }, "0");
    return h("span", { class: toneOfCount(state, number) }, link(count(number), "jobs", { queue: queue.queue, state }));
  };
  return [state[0].toUpperCase() + state.slice(1), cell, "number"];
}

export const queueTable = (rows) =>
  table(
    [
      ["Queue", (queue) => [link(queue.queue, "queue", { name: queue.queue }), " ", queueBadges(queue)], "name lead"],
      ...["failed", "retrying", "waiting", "running", "completed"].map(countColumn),
      ["Due", (queue) => h("span", { class: queue.due === 0 && "zero" }, count(queue.due)), "number"],
      ["Oldest due", (queue) => when(queue.oldestDueAt)],
      ["Policy", policyChips, "chips"],
      ["Actions", pauseButton, "end"],
    ],
    rows,
    (queue) => queue.queue,
  );

export async function queues(parameters, read) {
  // The totals need every queue, so the list is filtered and paged here.
  const [{ items, complete }, activityCard] = await Promise.all([
    readAll(read, "list-queues", "queues", {}, MOST_PAGES),
    !parameters.name && readActivity(undefined),
  ]);
  if (items.length === 0) {
    return [
      heading("Queues"),
      card(
        null,
        empty(
          "No queues yet",
          "A queue exists from its first job. To fill this server with an example, run:",
          "dibs demo",
        ),
      ),
    ];
  }
  const wanted = parameters.name?.toLowerCase() ?? "";
  const matching = items
    .filter((queue) => queue.queue.toLowerCase().includes(wanted))
    .sort((a, b) => urgencyOf(b) - urgencyOf(a));
  const { rows, links } = pageOf(matching, ROWS, "queues", parameters);
  return [
    heading(
      ["Queues ", chip(decimal(matching.length))],
      filters("queues", parameters, [{ name: "name", label: "Name contains" }]),
    ),
    !complete && note(`This page covers the first ${plural(items.length, "queue")} by name. Search finds any other.`),
    // The totals and the chart are about all queues, so beside a filter they would mislead.
    !parameters.name && [countTiles(items, { complete }), activityCard()],
    card(null, rows.length ? queueTable(rows) : empty("No queues match", "No queue’s name contains that."), links),
  ];
}
