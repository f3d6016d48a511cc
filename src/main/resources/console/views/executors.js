// Who holds jobs.
import { freeButton } from "../actions/executor.js";
import { refuseTeamKey } from "../core/access.js";
import { decimal, when } from "../core/format.js";
import { card, empty, heading, link } from "../parts/layout.js";
import { pager, table } from "../parts/table.js";

const executorTable = (rows) =>
  table(
    [
      ["Executor", (row) => link(row.executor, "jobs", { executor: row.executor }), "name lead"],
      ["Jobs held", (row) => link(decimal(row.running), "jobs", { executor: row.executor }), "number"],
      ["Queues", (row) => row.queueCount, "number"],
      ["Oldest claim", (row) => when(row.oldestStartedAt)],
      ["First lease ends", (row) => when(row.firstLeaseUntil)],
      ["Actions", freeButton, "end"],
    ],
    rows,
    (row) => row.executor,
  );

export async function executors({ cursor }, read) {
  refuseTeamKey();
  const page = await read("list-executors", { cursor });
  return [
    heading("Executors"),
    card(
      null,
      page.executors.length
        ? executorTable(page.executors)
        : empty(
            "No executor holds a job",
            "Executors are listed while they hold one. Any program can be one:",
            "dibs work emails -- ./send-email",
          ),
      pager("executors", { cursor }, page.cursor),
    ),
  ];
}
