// What can be done to a schedule.
import { call } from "../core/api.js";
import { button } from "../parts/button.js";
import { ask } from "../parts/dialog.js";

export function pauseButton({ name, paused }) {
  const run = async () => {
    await call(paused ? "resume-schedule" : "pause-schedule", { name });
    return `${paused ? "Resumed" : "Paused"} ${name}`;
  };
  return button({ label: paused ? "Resume" : "Pause", slot: "pause", about: name, run });
}

export function runButton({ name, job }) {
  const run = () =>
    ask({
      title: `Run ${name} now?`,
      text: `It makes one job in ${job.queue}, even if it is paused or its last job has not ended. Its next run stays as it is.`,
      confirm: "Make the job",
      submit: async () => `Made job ${(await call("run-schedule", { name })).id}`,
    });
  return button({ label: "Run now", about: name, run });
}
