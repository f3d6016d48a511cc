// Looks a text up as each thing that it could be.
import { keyPrefix, lacks } from "../core/access.js";
import { nullIfRefused, Problem } from "../core/api.js";
import { h } from "../core/dom.js";
import { jobTable } from "../parts/job-table.js";
import { card, empty, heading, link, note } from "../parts/layout.js";
import { accountTable } from "./ledger.js";
import { queueTable } from "./queues.js";
import { workflowTable } from "./workflows.js";

const LIMIT = 10;
const MOST_SPLITS = 3;
/** An id alone, with a label such as `job_id=`, or as a worker logs it: `job 14 in emails failed`. */
const ID = /^#?(\d+)$|(?:\b(?:job|workflow)(?:[\s_.-]?id)?|^id)["\s=:#]*(\d+)\b/i;
const UID = /\b[\da-f]{8}-[\da-f]{4}-8[\da-f]{3}-([\da-f]{4})-([\da-f]{12})\b/i;
const LABELLED_PAIR = /^(?:queue|name)[=:]\s*"?(.+?)"?[\s,]+key[=:]\s*"?(.+?)"?$/i;

/** The ways to read the text as a name and a key. Either may have spaces of its own. */
function pairsOf(text) {
  const labelled = text.match(LABELLED_PAIR);
  if (labelled) return [labelled.slice(1)];
  return [...text.matchAll(/\s+/g)]
    .slice(0, MOST_SPLITS)
    .map((gap) => [text.slice(0, gap.index), text.slice(gap.index + gap[0].length)]);
}

async function distinct(lookups) {
  const found = (await Promise.all(lookups)).flat().filter(Boolean);
  return [...new Map(found.map((each) => [each.id, each])).values()];
}

/** A uid ends with its job's id, with the highest bit set. */
async function jobWithUid(text, one) {
  const [uid, high, low] = text.match(UID) ?? [];
  const job = uid && (await one("get-job", { id: String(BigInt.asUintN(63, BigInt(`0x${high}${low}`))) }));
  return job && job.uid === uid.toLowerCase() ? job : null;
}

function nothingFound(mentions) {
  const reach = keyPrefix() ? ` under ${keyPrefix()}` : "";
  if (!mentions) return empty(`No name or id matches${reach}`, "That text cannot be looked for inside jobs.");
  if (mentions.cursor)
    return empty(`No match so far${reach}`, "Only the newest jobs were read. The link below reads on.");
  return empty(
    `Nothing found${reach}`,
    "Try an id, a queue and a key with a space between, a workflow’s key, or the start of a queue’s or account’s name. Letter case counts.",
  );
}

export async function search({ q = "" }, read) {
  if (!q) return [heading("Search"), card(null, empty("Nothing to look for", "Type in the box above."))];
  if (lacks("read")) throw new Problem("forbidden", lacks("read"));
  const one = (name, request) => read(name, request).catch(nullIfRefused);
  const some = async (field, request) => (await one(`list-${field}`, { ...request, limit: LIMIT }))?.[field] ?? [];
  const id = q.match(ID)?.slice(1).find(Boolean);
  const pairs = pairsOf(q);
  const [jobs, workflows, queues, accounts, schedule, mentions] = await Promise.all([
    distinct([
      id && one("get-job", { id }),
      jobWithUid(q, one),
      ...pairs.map(([queue, key]) => one("get-job", { queue, key })),
    ]),
    distinct([
      id && one("get-workflow", { id }),
      ...pairs.map(([name, key]) => some("workflows", { name, key })),
      some("workflows", { key: q }),
      some("workflows", { name: q }),
    ]),
    some("queues", { prefix: q }),
    some("accounts", { prefix: q }),
    one("get-schedule", { name: q }),
    one("list-jobs", { search: q, limit: LIMIT }),
  ]);
  const more = (found, view, parameters) =>
    found.length >= LIMIT && h("div", { class: "pager" }, link("Show more", view, parameters));
  const cards = [
    jobs.length > 0 && card("Jobs", jobTable(jobs)),
    workflows.length > 0 &&
      card(
        "Workflows",
        workflowTable(workflows),
        more(workflows, "workflows", workflows.at(-1).name === q ? { name: q } : { key: q }),
      ),
    queues.length > 0 && card("Queues", queueTable(queues), more(queues, "queues", { name: q })),
    accounts.length > 0 && card("Accounts", accountTable(accounts), more(accounts, "accounts", { prefix: q })),
    schedule && card("Schedule", link(schedule.name, "schedule", { name: schedule.name })),
    mentions?.jobs.length > 0 && card("Recent jobs that mention it", jobTable(mentions.jobs)),
  ].filter(Boolean);
  return [
    heading(`Search for “${q}”`),
    cards.length ? cards : card(null, nothingFound(mentions)),
    note(link("Look through all jobs’ payloads, keys and errors", "jobs", { search: q })),
  ];
}
