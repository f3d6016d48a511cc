import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { currentJob, testBatchHandler, testHandler } from "dibs-client";
import { jobIn } from "../../scenarios/kit/server.js";
import { dibs, errorOf, logger, outcomesOf } from "./kit.js";

/** Drains a job for each payload through one batch handler, and returns their ids. */
async function drainBatch(payloads, handler, options) {
  const queue = randomUUID();
  const { jobs } = await dibs.enqueueBatch({ jobs: payloads.map((payload) => ({ queue, payload, maxAttempts: 1 })) });
  await dibs
    .worker({ logger })
    .handleBatch(queue, handler, { size: 10, ...options })
    .drain();
  return jobs.map(({ id }) => id);
}

test("middleware wraps from the first added inwards, and has the job as its log context", async () => {
  const tag = (name) => async (_, next) => `${name}${currentJob().id}(${await next()})`;
  const run = await testHandler(async () => currentJob().queue, { middleware: [tag("a"), tag("b")] });
  assert.equal(run.result, "a1(b1(test))");
  assert.equal(currentJob(), undefined);
  const rescue = (_, next) => next().catch(({ message }) => message);
  assert.equal((await testHandler(() => assert.fail("lost"), { middleware: [rescue] })).result, "lost");
});

test("in a test, a sleep is over by the next run", async () => {
  const handler = (job) => job.sleepFor("day", "1d").then(() => "woke");
  const { outcome, delayMs, checkpoints } = await testHandler(handler, {});
  assert.deepEqual([outcome, delayMs], ["released", 86_400_000]);
  assert.equal((await testHandler(handler, { checkpoints })).result, "woke");
});

test("a batch handler returns a result for each job, or nothing", async () => {
  assert.equal((await testBatchHandler((jobs) => jobs.map(({ payload }) => payload), { payload: 7 })).result, 7);
  assert.equal((await testBatchHandler(() => {}, {})).outcome, "completed");
  assert.match((await testBatchHandler(() => [1, 2], {})).error, /returned a list of 2 for 1 jobs/);
  for (const size of [0, 1001]) assert.throws(() => dibs.worker().handleBatch("q", () => {}, { size }), RangeError);
});

test("a payload that does not fit fails alone, and is left out of its batch", async () => {
  const parse = (payload) => payload.toFixed(1);
  const [misfit, fit] = await drainBatch(["a", 2, 3], (jobs) => jobs.map(() => jobs.length), { parse });
  assert.match(errorOf(await jobIn("failed", misfit)), /does not fit/);
  assert.equal((await jobIn("completed", fit)).result, 2);
});

test("a snooze that ends a batch's handler costs the other jobs no attempt", async () => {
  const ids = await drainBatch([false, true], (jobs) => jobs.find(({ payload }) => payload)?.snooze("1h"));
  assert.deepEqual(outcomesOf(await jobIn("completed", ids[0])), ["completed"]);
  assert.deepEqual(outcomesOf(await jobIn("waiting", ids[1])), []);
});

test("a timeout fails every job of its batch", async () => {
  const handler = (jobs) => new Promise((resolve) => jobs[1].signal.addEventListener("abort", () => resolve()));
  for (const id of await drainBatch([1, 2, 3], handler, { timeout: "50ms" })) {
    assert.match(errorOf(await jobIn("failed", id)), /ran past its timeout/);
  }
});
