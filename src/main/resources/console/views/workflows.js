// The workflows that match a filter.
import { decimal, when } from "../core/format.js";
import { filters } from "../parts/filters.js";
import { badge, card, empty, heading, link } from "../parts/layout.js";
import { pager, table } from "../parts/table.js";

const FIELDS = [
  { name: "name", label: "Name" },
  { name: "key", label: "Key" },
  { name: "state", label: "State", choices: ["", "running", "held", "completed", "undoing", "undone", "stuck"] },
];

export const workflowTable = (rows) =>
  table(
    [
      ["Workflow", (row) => link(row.id, "workflow", { id: row.id })],
      ["Name", (row) => link(row.name, "workflow", { id: row.id }), "name"],
      ["State", (row) => [badge(row.state), row.timedOut && badge("timed_out")]],
      ["Failed step", (row) => row.failedStep ?? row.holdingStep, "name"],
      ["Key", (row) => row.key, "name"],
      ["Steps", (row) => decimal(row.stepCount ?? row.steps.length), "number"],
      ["Started", (row) => when(row.createdAt)],
      ["Ended", (row) => when(row.endedAt)],
    ],
    rows,
    (row) => row.id,
  );

export async function workflows(parameters, read) {
  const { name, key, state, cursor } = parameters;
  const page = await read("list-workflows", { name, key, state, cursor, limit: 50 });
  return [
    heading("Workflows"),
    filters("workflows", parameters, FIELDS),
    card(
      null,
      page.workflows.length
        ? workflowTable(page.workflows)
        : empty(
            name || key || state ? "No workflows match" : "No workflows yet",
            "start-workflow runs steps as jobs, and undoes them in order if one fails.",
          ),
      pager("workflows", parameters, page.cursor),
    ),
  ];
}
