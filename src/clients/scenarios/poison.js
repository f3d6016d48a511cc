// In each language, a worker with default settings drains many jobs, of which one ends its process. README.md has more.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DIE, echoes } from "./kit/actions.js";
import { Program, prepareWorker, WORKER_ENVIRONMENT } from "./kit/programs.js";
import { call, countsOf, enqueueAll } from "./kit/server.js";

const count = Number(process.argv[2]);
assert(
  Number.isInteger(count) && count > 0 && count <= 100_000,
  "give a number of jobs up to 100000, where counts end",
);
// The poison job has five attempts, and each may wait out a lease with nothing else left to do.
const LONGEST_STANDSTILL_MS = 360_000;

async function drain(t, commandFor) {
  const queue = `poison-${randomUUID()}`;
  const middle = Math.floor(count / 2);
  const ids = await enqueueAll(
    echoes(count)
      .with(middle, DIE)
      .map((payload) => ({ queue, payload })),
  );
  const start = () => new Program(commandFor(JSON.stringify({ queues: [queue] })), WORKER_ENVIRONMENT);
  let worker = start();
  t.after(() => worker.kill());
  let [counts, deaths, movedAt] = [await countsOf(queue), 0, performance.now()];
  while (counts.waiting + counts.running > 0) {
    await sleep(500);
    if (worker.hasEnded) [worker, deaths] = [start(), deaths + 1];
    const before = counts;
    counts = await countsOf(queue);
    if (counts.completed > before.completed) movedAt = performance.now();
    assert(performance.now() - movedAt < LONGEST_STANDSTILL_MS, `it stands still at ${JSON.stringify(counts)}`);
  }
  const { jobs: failed } = await call("list-jobs", { queue, state: "failed", limit: 100 });
  t.diagnostic(`${counts.completed} completed, ${counts.failed} failed, ${deaths} deaths: ${failed[0]?.error}`);
  assert.deepEqual(
    failed.map(({ id }) => id),
    [ids[middle]],
  );
  assert.equal(counts.completed, count - 1);
}

const commands = ["java", "typescript", "python"].map((language) => [language, prepareWorker(language)]);
await describe(`of ${count} jobs only the poison job fails`, { concurrency: true }, () => {
  for (const [language, commandFor] of commands) test(language, (t) => drain(t, commandFor));
});
