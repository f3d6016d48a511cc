import type { StopReason } from "../errors.js";

/** The server keeps no more of an error, and refuses a request of megabytes. */
const LONGEST_ERROR = 64 * 1024;

/** What to tell the server about a job. Each kind but `lost` is the name of a function. */
export type Outcome =
  | { kind: "complete"; result: string | undefined; effects: string }
  | { kind: "fail"; error: string; retry: boolean }
  | { kind: "release"; delayMs?: number }
  | { kind: "lost" };

export const failure = (error: string, retry = true): Outcome => ({
  kind: "fail",
  error: error.slice(0, LONGEST_ERROR),
  retry,
});

export const notStored = (reason: string): Outcome => failure(`the result could not be stored: ${reason}`);

/** For a job that had begun when it was stopped. */
export function stopped(job: { workflow?: { undo?: boolean } }, reason: StopReason, detail: string): Outcome {
  const because = (cause: string) => failure(`stopped because ${cause}\n${detail}`.trim());
  switch (reason) {
    case "claim_lost":
      return { kind: "lost" };
    case "cancelled":
      return because("the job was cancelled");
    case "timed_out":
      return because("it ran past its timeout");
    case "stopping":
      // A release leaves no attempt behind, and a workflow undoes only the steps that have one.
      return job.workflow && !job.workflow.undo ? because("its worker was stopping") : { kind: "release" };
  }
}

/** What to say instead if the server refuses an outcome for what the handler put in it. */
export function ifRefused(outcome: Outcome): ((detail: string) => Outcome) | undefined {
  if (outcome.kind === "complete") return notStored;
  if (outcome.kind === "release" && outcome.delayMs) return (why) => failure(`the job could not be snoozed: ${why}`);
  return undefined;
}

/** The request's fields as JSON, without the braces. A result is written once, when its handler returns. */
export function fieldsOf(receipt: string, outcome: Outcome): string {
  const start = `"receipt":${JSON.stringify(receipt)}`;
  switch (outcome.kind) {
    case "complete":
      return `${start}${outcome.result === undefined ? "" : `,"result":${outcome.result}`}${outcome.effects}`;
    case "fail":
      return `${start},"error":${JSON.stringify(outcome.error)},"retry":${outcome.retry}`;
    case "release":
      return outcome.delayMs ? `${start},"delay":"${outcome.delayMs}ms"` : start;
    case "lost":
      return start;
  }
}
