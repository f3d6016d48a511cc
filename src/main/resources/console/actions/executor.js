// Taking back the jobs of an executor that is gone.
import { call, nullIfRefused, readAll } from "../core/api.js";
import { plural } from "../core/format.js";
import { askBulk } from "../parts/bulk-dialog.js";
import { button } from "../parts/button.js";

const MOST_PAGES = 100;

async function countFailed(jobs) {
  let failed = 0;
  for (const { id } of jobs) {
    if ((await call("get-job", { id }).catch(nullIfRefused))?.state === "failed") failed++;
  }
  return failed;
}

export function freeButton({ executor }) {
  const heldJobs = async () => (await readAll(call, "list-jobs", "jobs", { executor }, MOST_PAGES)).items;
  const onLastAttempt = (jobs) => jobs.filter((job) => job.attempt >= job.maxAttempts);
  let atRisk = 0;
  let failed = 0;
  const run = () =>
    askBulk({
      title: `Free the jobs of ${executor}?`,
      text: "Its claims end as if their leases had run out, which uses an attempt. If it is still alive, its jobs may run twice.",
      confirm: "Free them",
      danger: true,
      async *count() {
        const held = await heldJobs();
        atRisk = onLastAttempt(held).length;
        yield held.length;
      },
      async *change() {
        const watched = onLastAttempt(await heldJobs());
        for (let more = true; more; ) {
          const reply = await call("reap-executor", { executor });
          more = reply.more;
          failed = await countFailed(watched);
          yield reply.reaped;
        }
      },
      describe: (total) =>
        `It holds ${plural(total, "job")}.${atRisk ? ` With no attempt left, ${atRisk} may fail for good.` : ""}`,
      report: (done) => `Freed ${plural(done - failed, "job")}${failed ? `, and ${failed} failed for good` : ""}`,
    });
  return button({ label: "Free", about: executor, danger: true, run });
}
