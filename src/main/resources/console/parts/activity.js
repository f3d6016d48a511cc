// The chart of the last hour. It is the costliest part of a page, so the rest does not wait for it.

import { describeKey } from "../core/access.js";
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { activityChart } from "./charts.js";
import { card } from "./layout.js";

const WAIT_MS = 300;
const OLD_MS = 20_000;

let known = {};

/** After the first hour is read, only the minutes that can have changed are counted again. */
async function catchUp(hour, queue) {
  const behind = Math.ceil((Date.now() - hour.readAt) / 60_000) + 1;
  try {
    const { minutes } = await call("get-activity", { queue, minutes: Math.min(60, Math.max(2, behind)) });
    const kept = hour.minutes.filter((minute) => minute.start < minutes[0].start);
    Object.assign(hour, { readAt: Date.now(), minutes: [...kept, ...minutes].slice(-60), problem: null });
  } catch (problem) {
    hour.problem = problem;
  }
  hour.reading = null;
  if (hour === known) document.querySelector(".counting")?.replaceWith(...[draw(hour)].flat());
}

/** Starts the count. Call the result once the rest of the page is read: it draws what is known by then. */
export async function readActivity(queue) {
  const subject = JSON.stringify([describeKey(), queue]);
  if (known.subject !== subject) known = { subject, readAt: 0, minutes: [] };
  const hour = known;
  hour.reading ??= catchUp(hour, queue);
  await Promise.race([hour.reading, new Promise((resolve) => setTimeout(resolve, WAIT_MS))]);
  return () => card("Last hour", draw(hour));
}

function draw({ problem, minutes, readAt }) {
  if (problem) return h("p", { class: "no-chart" }, sentence(`no chart: ${problem.message}`));
  // A count that hangs must not leave an old chart on a page that says it is fresh.
  const isCurrent = Date.now() - readAt < OLD_MS;
  return isCurrent ? activityChart(minutes) : h("p", { class: "no-chart counting" }, "Counting…");
}
