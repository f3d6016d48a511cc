// The jobs that match a filter.
import { cancelAllButton, retryAllButton } from "../actions/many-jobs.js";
import { filters } from "../parts/filters.js";
import { jobTable } from "../parts/job-table.js";
import { card, empty, heading } from "../parts/layout.js";
import { COUNTED } from "../parts/queue-parts.js";
import { pager } from "../parts/table.js";

const ROWS = 50;
const LOOK_MS = 1000;
const FIELDS = [
  { name: "queue", label: "Queue" },
  { name: "state", label: "State", choices: ["", ...COUNTED] },
  { name: "search", label: "Payload, key or error contains" },
  { name: "group", label: "Group" },
  { name: "executor", label: "Held by" },
  { name: "parentId", label: "Parent job" },
  { name: "createdAfter", label: "Created after", type: "instant" },
  { name: "createdBefore", label: "Created before", type: "instant" },
];

/** To a reader “retrying” is a state. To the server it is a field of its own. */
function filterOf(parameters) {
  const filter = Object.fromEntries(FIELDS.map(({ name }) => [name, parameters[name]]));
  return filter.state === "retrying" ? { ...filter, state: "waiting", retrying: true } : filter;
}

/** One call looks at a bounded number of jobs, so this goes on for a while to fill the page. */
async function findJobs(read, filter, start) {
  const until = performance.now() + LOOK_MS;
  const found = [];
  let cursor = start;
  do {
    const page = await read("list-jobs", { ...filter, cursor, limit: ROWS - found.length });
    found.push(...page.jobs);
    cursor = page.cursor;
  } while (cursor && found.length < ROWS && performance.now() < until);
  return { found, cursor };
}

function nothingFound(filter, cursor) {
  if (cursor)
    return empty("No match so far", "Older jobs have not been looked at yet. A filter that names a queue is quicker.");
  if (Object.values(filter).some(Boolean)) {
    return empty("No jobs match", "Names must match exactly. Ended jobs are removed after their queue’s retention.");
  }
  return empty("No jobs yet", "Enqueue one with:", `dibs enqueue emails '{"to": "a@example.com"}'`);
}

export async function jobs(parameters, read) {
  const filter = filterOf(parameters);
  const { found, cursor } = await findJobs(read, filter, parameters.cursor);
  return [
    heading(
      "Jobs",
      (found.length > 0 || cursor) && [
        retryAllButton("Retry all that match", filter),
        cancelAllButton("Cancel all that match", filter),
      ],
    ),
    filters("jobs", parameters, FIELDS),
    card(
      null,
      found.length ? jobTable(found) : nothingFound(filter, cursor),
      pager("jobs", parameters, cursor, found.length < ROWS ? "Look further" : "Next page"),
    ),
  ];
}
