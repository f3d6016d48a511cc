// A large workflow, stage by stage. What is alike is folded, so that what differs stands out.
import { href } from "../core/address.js";
import { h } from "../core/dom.js";
import { decimal } from "../core/format.js";
import { link, standingOf, toneOf } from "./layout.js";

/** Most urgent first. */
export const STEP_STANDINGS = [
  "failed",
  "retrying",
  "cancelled",
  "running",
  "waiting",
  "completed",
  "pending",
  "skipped",
];

const NAMED_STEPS = 6;
const LEAST_FOLDED_STAGES = 4;

/** The standing that all of the steps share, if they do. */
function sharedStanding(steps) {
  const standing = standingOf(steps[0]);
  return steps.every((step) => standingOf(step) === standing) ? standing : null;
}

/** Makes one row of each long run of stages that all stand alike. */
function fold(stages) {
  const rows = [];
  for (let first = 0; first < stages.length; ) {
    const standing = sharedStanding(stages[first]);
    let end = first + 1;
    while (standing && end < stages.length && sharedStanding(stages[end]) === standing) end++;
    if (end - first < LEAST_FOLDED_STAGES) end = first + 1;
    rows.push({ first: first + 1, last: end, steps: stages.slice(first, end).flat() });
    first = end;
  }
  return rows;
}

function stepChip(step) {
  const standing = standingOf(step);
  return h(
    step.jobId ? "a" : "span",
    { class: `step ${toneOf(standing)}`, href: step.jobId && href("job", { id: step.jobId }), "data-key": step.name },
    h("strong", {}, step.name),
    " ",
    standing,
  );
}

function row(id, { first, last, steps }) {
  const chips = STEP_STANDINGS.map((standing) => {
    const alike = steps.filter((step) => standingOf(step) === standing);
    if (first === last && alike.length <= NAMED_STEPS) return alike.map(stepChip);
    return (
      alike.length > 0 &&
      h(
        "span",
        { class: `step many ${toneOf(standing)}`, "data-key": standing },
        link(`${decimal(alike.length)} ${standing}`, "workflow", { id, state: standing }),
        ` ${alike[0].name} … ${alike.at(-1).name}`,
      )
    );
  });
  return h(
    "li",
    { "data-key": first },
    h(
      "span",
      { class: "stage" },
      first === last ? `Stage ${decimal(first)}` : `Stages ${decimal(first)}–${decimal(last)}`,
    ),
    h("div", {}, chips),
  );
}

export const stageList = (id, stages) =>
  h(
    "ol",
    { class: "stages" },
    fold(stages).map((each) => row(id, each)),
  );
