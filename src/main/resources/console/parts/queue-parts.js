// What the list of queues and a queue's own page share.
import { COUNT_LIMIT, count, decimal } from "../core/format.js";
import { badge, chip, link, tiles } from "./layout.js";

export const COUNTED = ["waiting", "retrying", "running", "completed", "failed", "cancelled"];

export const countOf = (queue, state) => (state === "retrying" ? queue.retrying : queue.counts[state]);

export const toneOfCount = (state, number) => (number > 0 ? { failed: "bad", retrying: "warn" }[state] : undefined);

export function countTiles(queues, { queue, complete = true }) {
  return tiles(
    COUNTED.map((state) => {
      const counts = queues.map((each) => countOf(each, state));
      const total = counts.reduce((sum, number) => sum + number, 0);
      const exact = complete && counts.every((number) => number < COUNT_LIMIT);
      return [state, link(decimal(total) + (exact ? "" : "+"), "jobs", { queue, state }), toneOfCount(state, total)];
    }),
  );
}

export const queueBadges = (queue) => [
  queue.paused && badge("paused"),
  queue.retrying > 0 && badge("retrying"),
  queue.heldGroups > 0 && chip(`${count(queue.heldGroups)} held ${queue.heldGroups === 1 ? "group" : "groups"}`, "bad"),
];
