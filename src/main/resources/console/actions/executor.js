// Taking back the jobs of an executor that is gone.
import { call } from "../core/api.js";
import { plural } from "../core/format.js";
import { askBulk } from "../parts/bulk-dialog.js";
import { button } from "../parts/button.js";

export function freeButton({ executor, running }) {
  const run = () =>
    askBulk({
      title: `Free the jobs of ${executor}?`,
      text: "Its claims end as if their leases had run out, which uses an attempt. If it is still alive, its jobs may run twice.",
      confirm: "Free them",
      danger: true,
      count: () => [running],
      async *change() {
        for (let more = true; more; ) {
          const reply = await call("reap-executor", { executor });
          more = reply.more;
          yield reply.reaped;
        }
      },
      describe: (total) => `It holds ${plural(total, "job")}.`,
      report: (done) => `Freed ${plural(done, "job")}`,
    });
  return button({ label: "Free", about: executor, danger: true, run });
}
