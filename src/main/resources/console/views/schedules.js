// The schedules, and one schedule's next runs.
import { pauseButton, runButton } from "../actions/schedule.js";
import { h } from "../core/dom.js";
import { dateTime, decimal, when } from "../core/format.js";
import { alarm, badge, card, empty, facts, heading, jsonBlock, link } from "../parts/layout.js";
import { pager, table } from "../parts/table.js";

const timing = (schedule) => h("code", {}, schedule.cron ?? `every ${schedule.every}`);

/** Ticks that come from outside may be a minute apart. */
const OVERDUE_MS = 90_000;

function standing({ error, paused, nextRunAt }) {
  if (error) return "failed";
  if (paused) return "paused";
  return Date.now() - Date.parse(nextRunAt) > OVERDUE_MS ? "overdue" : "active";
}

const state = (schedule) => badge(standing(schedule));

const overdueCard = ({ nextRunAt }) =>
  alarm(
    "overdue",
    "bad",
    "It is not running",
    h(
      "p",
      {},
      "Its next run was due ",
      when(nextRunAt),
      ". Only a tick makes its jobs: see that DIBS_TICK is not off, or that something calls tick.",
    ),
  );

const NO_RUNS = { paused: "A paused schedule makes no jobs.", overdue: "None can be promised until a tick comes." };

const lastRun = ({ lastJobId, lastRunAt }) => lastJobId && link(when(lastRunAt), "job", { id: lastJobId });

const buttons = (schedule) => [runButton(schedule), pauseButton(schedule)];

export async function schedules({ cursor }, read) {
  const page = await read("list-schedules", { cursor });
  return [
    heading("Schedules"),
    card(
      null,
      page.schedules.length
        ? table(
            [
              ["Schedule", (row) => link(row.name, "schedule", { name: row.name }), "name lead"],
              ["State", state],
              ["When", timing],
              ["Time zone", (row) => row.timeZone],
              ["Queue", (row) => link(row.job.queue, "jobs", { queue: row.job.queue }), "name"],
              ["Last run", lastRun],
              ["Next run", (row) => when(row.nextRunAt)],
              ["Actions", buttons, "end"],
            ],
            page.schedules,
            (row) => row.name,
          )
        : empty(
            "No schedules",
            "A schedule makes one job for each occurrence, however many instances run:",
            'dibs call set-schedule \'{"name": "nightly", "cron": "@daily", "job": {"queue": "reports"}}\'',
          ),
      pager("schedules", { cursor }, page.cursor),
    ),
  ];
}

export async function schedule({ name = "" }, read) {
  const found = await read("get-schedule", { name });
  const rule = found.cron ? { cron: found.cron, timeZone: found.timeZone } : { every: found.every };
  const { runs } = standing(found) !== "active" ? { runs: [] } : await read("preview-schedule", rule);
  return [
    heading([name, " ", state(found)], buttons(found)),
    standing(found) === "overdue" && overdueCard(found),
    card(
      null,
      facts({
        When: timing(found),
        "Time zone": found.timeZone,
        "Missed runs": found.missed === "all" ? "one job for each" : "one job for the latest",
        Overlap: found.overlap === "skip" ? `skipped, ${decimal(found.skipped)} so far` : "allowed",
        Queue: link(found.job.queue, "jobs", { queue: found.job.queue }),
        "Its jobs expire after": found.job.expiresIn,
        "Last run": lastRun(found),
      }),
    ),
    card(
      "Next runs",
      runs.length
        ? table(
            [
              [`In ${found.timeZone}`, (run) => dateTime(run, found.timeZone)],
              ["From now", when],
            ],
            runs,
            (run) => run,
          )
        : empty("No runs ahead", found.error ?? NO_RUNS[standing(found)]),
    ),
    card("Payload", jsonBlock(found.job.payload)),
  ];
}
