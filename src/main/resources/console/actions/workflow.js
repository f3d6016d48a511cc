// What can be done to a workflow.
import { call } from "../core/api.js";
import { plural } from "../core/format.js";
import { TypedJson } from "../core/json.js";
import { askBulk } from "../parts/bulk-dialog.js";
import { button } from "../parts/button.js";
import { ask, REASON, reasonOf } from "../parts/dialog.js";

const isGoingForward = (workflow) => ["running", "held"].includes(workflow.state);

export function cancelButton(workflow) {
  const { id } = workflow;
  const run = () =>
    ask({
      title: `Cancel workflow ${id}?`,
      text: "No more steps start, and those that ran will be undone. This cannot be taken back.",
      fields: [REASON],
      confirm: "Cancel and undo the workflow",
      danger: true,
      submit: async (values) =>
        `The workflow is ${(await call("cancel-workflow", { id, reason: reasonOf(values) })).state}`,
    });
  return isGoingForward(workflow) && button({ label: "Cancel", about: id, danger: true, run });
}

/** How many it retried: none if someone else was first. */
async function retryStep({ jobId: id }) {
  try {
    await call("retry-job", { id });
    return 1;
  } catch (problem) {
    if (problem.code !== "wrong_state" || (await call("get-job", { id })).state === "failed") throw problem;
    return 0;
  }
}

export function resumeButton({ id, state, steps }) {
  const failed = steps.filter((step) => step.state === "failed" && step.jobId && !step.optional);
  const run = () =>
    askBulk({
      title: `Resume workflow ${id}?`,
      confirm: "Resume the workflow",
      count: () => [failed.length],
      async *change() {
        // Each leaves the list once it is retried, so that a second try goes on with the rest.
        for (; failed.length > 0; failed.shift()) {
          yield await retryStep(failed[0]);
        }
      },
      describe: (total) => `${plural(total, "failed step")} will be retried.`,
      report: (done) => `Retried ${plural(done, "step")}`,
    });
  return state === "held" && button({ label: "Resume", about: id, run });
}

export function retryUndoButton({ undoJobId }) {
  const run = async () => {
    await call("retry-job", { id: undoJobId });
    return "The undo is waiting again";
  };
  return button({ label: "Retry the undo", about: undoJobId, run });
}

async function signal(id, step, { result, error: typed }) {
  const error = typed.trim();
  if (error && result.trim()) throw new Error("give a result or an error, not both");
  const outcome = error ? { error } : { result: result.trim() ? new TypedJson("The result", result) : undefined };
  const { accepted } = await call("signal-workflow", { id, step, ...outcome });
  if (!accepted)
    throw new Error("the signal was not accepted: the step already has one or timed out, or the workflow is undoing");
  return `Sent the signal to ${step}`;
}

export function signalButton(workflow, step) {
  const run = () =>
    ask({
      title: `Signal ${step.name}`,
      text: `The first signal stands. One with an error fails the step, and the ${step.optional ? "workflow goes on" : "whole workflow will be undone"}.`,
      fields: [
        { name: "result", label: "Result, as JSON (optional)", type: "json" },
        { name: "error", label: "Or an error" },
      ],
      confirm: "Send the signal",
      submit: (values) => signal(workflow.id, step.name, values),
    });
  const isOpen =
    step.queue == null && !step.signalled && ["pending", "waiting"].includes(step.state) && isGoingForward(workflow);
  return isOpen && button({ label: "Signal", about: `${workflow.id} ${step.name}`, scope: "enqueue", run });
}
