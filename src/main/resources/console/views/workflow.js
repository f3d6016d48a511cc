// One workflow: what went wrong, its steps, and the order of its undos.
import { cancelButton, resumeButton, retryUndoButton, signalButton } from "../actions/workflow.js";
import { nullIfRefused } from "../core/api.js";
import { h } from "../core/dom.js";
import { dateTime, decimal, plural, when } from "../core/format.js";
import { filters } from "../parts/filters.js";
import { workflowGraph } from "../parts/graph.js";
import {
  alarm,
  badge,
  card,
  chip,
  empty,
  errorBlock,
  facts,
  glimpse,
  heading,
  jsonBlock,
  link,
  note,
  standingOf,
} from "../parts/layout.js";
import { STEP_STANDINGS } from "../parts/stages.js";
import { pageOf, table } from "../parts/table.js";

const ROWS = 50;
const MOST_ALARMS = 3;
const NAMED_NEEDS = 3;
const STEP_FILTERS = [
  { name: "step", label: "Name contains" },
  { name: "state", label: "State", choices: ["", ...STEP_STANDINGS] },
];

const jobLink = (state, id) => (id ? link(badge(state), "job", { id }) : badge(state));

const isUndoing = (workflow) => ["undoing", "undone", "stuck"].includes(workflow.state);

function trouble(key, title, error, jobId, consequence) {
  return alarm(
    key,
    "bad",
    title,
    error && errorBlock(error),
    h("p", {}, consequence, " ", jobId && link(`See job ${jobId}`, "job", { id: jobId })),
  );
}

function failedSteps(workflow) {
  const { id, state, steps, failedStep } = workflow;
  const cause = steps.find((step) => step.name === failedStep);
  const failed = [...new Set([cause, ...steps.filter((step) => step.state === "failed" && !step.optional)])].filter(
    Boolean,
  );
  const consequence = (step) =>
    state === "held" ? "The workflow is held until this step is retried." : step === cause && "This began the undoing.";
  return [
    isUndoing(workflow) &&
      !cause &&
      note(
        workflow.timedOut ? "This workflow ran past its timeout, and was cancelled." : "This workflow was cancelled.",
      ),
    failed
      .slice(0, MOST_ALARMS)
      .map((step) =>
        trouble(
          `step ${step.name}`,
          `Step ${step.name} ${step.state === "cancelled" ? "was cancelled" : "failed"}`,
          step.error,
          step.jobId,
          consequence(step),
        ),
      ),
    failed.length > MOST_ALARMS &&
      note(link(plural(failed.length - MOST_ALARMS, "more failed step"), "workflow", { id, state: "failed" })),
  ];
}

/** A step has only its own error, so that of the undo whose turn it is comes from its job. */
async function withUndoJob(workflow, read) {
  const step = workflow.steps.find((each) => each.undoJobId && each.undo.state !== "completed");
  const job = step && (await read("get-job", { id: step.undoJobId }).catch(nullIfRefused));
  if (job) Object.assign(step.undo, { error: job.error, attempt: job.attempt });
  return workflow;
}

const retryingUndo = (step) =>
  trouble(
    "undo",
    `The undo of ${step.name} is failing`,
    step.undo.error,
    step.undoJobId,
    "It will be tried again. No other undo runs until it completes.",
  );

function stuckUndo(step) {
  const title = `The undo of ${step.name} ${step.undo.state === "cancelled" ? "was cancelled" : "failed"}`;
  return trouble("undo", title, step.undo.error, step.undoJobId, "No other undo runs until this one is retried.");
}

/** Undos run one at a time, so their jobs' ids give the order so far. The rest follow, the step that ended last first. */
function undoCard(workflow, parameters) {
  const begun = workflow.steps
    .filter((step) => step.undoJobId)
    .sort((a, b) => Number(BigInt(a.undoJobId) - BigInt(b.undoJobId)));
  const endOf = (step) => (step.endedAt ? Date.parse(step.endedAt) : Number.MAX_SAFE_INTEGER);
  const ahead = workflow.steps
    .filter((step) => !step.undoJobId && step.undo?.state === "pending")
    .reverse()
    .sort((a, b) => endOf(b) - endOf(a));
  const all = [...begun, ...ahead].map((step, i) => ({ ...step, turn: i + 1 }));
  if (!isUndoing(workflow) || all.length === 0) return null;
  const { rows, links } = pageOf(all, ROWS, "workflow", parameters, "undoPage");
  return card(
    "Undo order",
    h(
      "ol",
      { class: "undos" },
      rows.map((step) =>
        h(
          "li",
          { "data-key": step.name },
          h("span", { class: "turn" }, decimal(step.turn)),
          " ",
          h("strong", {}, step.name),
          " ",
          jobLink(standingOf(step.undo), step.undoJobId),
        ),
      ),
    ),
    links,
  );
}

function needsOf({ needs }) {
  if (!needs?.length) return null;
  return (
    needs.slice(0, NAMED_NEEDS).join(", ") +
    (needs.length > NAMED_NEEDS ? ` and ${decimal(needs.length - NAMED_NEEDS)} more` : "")
  );
}

function outcomeOf(workflow, step) {
  if (step.error != null) return glimpse(step.error, "error");
  if (step.signalled) return "its signal came early, and is kept";
  if (step.timeoutAt) return ["times out ", when(step.timeoutAt)];
  return workflow.omitted.includes(step.name) ? "too large: see the job" : glimpse(step.result);
}

function stepCard(workflow, parameters) {
  const wanted = parameters.step?.toLowerCase() ?? "";
  const matching = workflow.steps.filter(
    (step) => step.name.toLowerCase().includes(wanted) && (!parameters.state || standingOf(step) === parameters.state),
  );
  const { rows, links } = pageOf(matching, ROWS, "workflow", parameters);
  const steps = table(
    [
      ["Step", (step) => [step.name, step.optional && [" ", chip("optional")]], "name lead"],
      ["State", (step) => jobLink(standingOf(step), step.jobId)],
      ["Error or result", (step) => outcomeOf(workflow, step), "text"],
      ["Queue", (step) => step.queue ?? "a signal", "name"],
      ["Needs", needsOf, "name"],
      ["Ended", (step) => when(step.endedAt)],
      ["Undo", (step) => step.undo && jobLink(standingOf(step.undo), step.undoJobId)],
      rows.some((step) => step.queue == null) && ["Actions", (step) => signalButton(workflow, step), "end"],
    ],
    rows,
    (step) => step.name,
  );
  const needsFilter = workflow.steps.length > 10 || matching.length < workflow.steps.length;
  return card(
    "Steps",
    needsFilter && filters("workflow", parameters, STEP_FILTERS, { id: workflow.id }),
    rows.length ? steps : empty("No steps match", "Clear the filter to see them all."),
    links,
  );
}

export async function workflow(parameters, read) {
  const found = await withUndoJob(await read("get-workflow", { id: parameters.id ?? "" }), read);
  const stuck =
    found.state === "stuck" &&
    found.steps.find((step) => ["failed", "cancelled"].includes(step.undo?.state) && step.undoJobId);
  const title = heading(
    [found.name, " ", badge(found.state), found.timedOut && badge("timed_out")],
    stuck && retryUndoButton(stuck),
    resumeButton(found),
    cancelButton(found),
  );
  // Whoever filters or pages the steps wants them at the top.
  if (parameters.step || parameters.state || parameters.page) {
    return [title, note(link("Show the whole workflow", "workflow", { id: found.id })), stepCard(found, parameters)];
  }
  return [
    title,
    stuck && stuckUndo(stuck),
    found.steps.filter((step) => step.undo && standingOf(step.undo) === "retrying").map(retryingUndo),
    failedSteps(found),
    card(
      null,
      facts({
        Id: found.id,
        Key: found.key,
        "When a step fails": found.onFailure,
        Started: dateTime(found.createdAt),
        Timeout: found.timeoutAt && dateTime(found.timeoutAt),
        "Reason for cancelling": found.cancelReason,
        Ended: found.endedAt && dateTime(found.endedAt),
        Trace: found.traceparent,
      }),
    ),
    card("Flow", workflowGraph(found)),
    undoCard(found, parameters),
    stepCard(found, parameters),
    card("Input", jsonBlock(found.input)),
  ];
}
