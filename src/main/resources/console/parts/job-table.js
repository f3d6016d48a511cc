// Jobs in a table.
import { cancelButton, retryButton } from "../actions/job.js";
import { when } from "../core/format.js";
import { glimpse, jobBadges, link } from "./layout.js";
import { table } from "./table.js";

export const jobTable = (jobs) =>
  table(
    [
      ["Job", (job) => link(job.id, "job", { id: job.id })],
      ["State", jobBadges, "chips"],
      ["Attempt", (job) => `${job.attempt} of ${job.maxAttempts}`],
      ["Queue", (job) => link(job.queue, "queue", { name: job.queue }), "name"],
      [
        "Error or result",
        (job) =>
          job.error == null || job.cancelReason ? glimpse(job.cancelReason ?? job.result) : glimpse(job.error, "error"),
        "text main",
      ],
      jobs.some((job) => job.key) && ["Key", (job) => job.key, "name"],
      ["Payload", (job) => glimpse(job.payload), "text"],
      ["Created", (job) => when(job.createdAt)],
      ["Actions", (job) => [retryButton(job), cancelButton(job)], "end"],
    ],
    jobs,
    (job) => job.id,
  );
