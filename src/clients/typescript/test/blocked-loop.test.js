import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker as Thread } from "node:worker_threads";
import { jobIn, until } from "../../scenarios/kit/server.js";
import { behindProxy, dibs, errorOf, outcomesOf } from "./kit.js";

/** Starts a worker that claims all of these jobs at once, and runs them in order. */
async function startOn(t, jobs, options) {
  const { proxy } = await behindProxy(t);
  const queue = randomUUID();
  const ids = (await dibs.enqueueBatch({ jobs: jobs.map((job) => ({ queue, ...job })) })).jobs.map(({ id }) => id);
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { url: proxy.url, queue, gate, options: { concurrency: jobs.length, ...options } };
  const thread = new Thread(new URL("blocking-worker.js", import.meta.url), { workerData });
  t.after(() => thread.terminate());
  const begun = [];
  thread.on("message", (receipt) => begun.push(receipt));
  await until("the first handler", () => begun.length > 0);
  const unblock = () => {
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
  };
  const stop = () => {
    thread.postMessage("stop");
    return once(thread, "exit");
  };
  return { proxy, queue, ids, begun, unblock, stop };
}

test("jobs that wait behind a blocked loop are given back, and do not begin under the old claim", async (t) => {
  const { proxy, ids, begun, unblock, stop } = await startOn(t, [{ payload: "block" }, {}, {}, { maxAttempts: 1 }]);
  // Dibs has not seen these releases when the loop goes on, so only the worker itself can keep the jobs from beginning.
  proxy.fault = ({ name }) =>
    name === "release-batch" ? until("the block's end", () => isOver).then(() => {}) : undefined;
  let isOver = false;
  await until("the releases", () => proxy.requests("release").length >= 3);
  const givenBack = proxy.requests("release");
  assert(givenBack.every(({ unstarted }) => unstarted));
  unblock();
  await jobIn("completed", ids[0]);
  isOver = true;
  for (const id of ids) assert.deepEqual(outcomesOf(await jobIn("completed", id)), ["completed"]);
  await stop();
  assert.equal(begun.length, 4);
  assert(!givenBack.some(({ receipt }) => begun.includes(receipt)));
});

test("a job whose claim the lease thread has taken does not begin, though it has been confirmed", async (t) => {
  const jobs = [{ payload: "block", maxAttempts: 1 }, { maxAttempts: 1 }];
  const { ids, begun, unblock, stop } = await startOn(t, jobs);
  await jobIn("waiting", ids[1]);
  unblock();
  for (const id of ids) assert.deepEqual(outcomesOf(await jobIn("completed", id)), ["completed"]);
  await stop();
  assert.equal(begun.length, 2);
});

test("a loop that stays blocked keeps its claim for the timeout and grace, and then renews nothing", async (t) => {
  const options = { timeout: "1s", grace: "2s", lease: "5s" };
  const { proxy, ids } = await startOn(t, [{ payload: "block", maxAttempts: 1 }], options);
  assert.match(errorOf(await jobIn("failed", ids[0])), /ran past its timeout, with the event loop blocked/);
  const [fail] = proxy.named(/^fail-batch$/);
  assert.equal(fail.request.jobs[0].crashed, true);
  assert(fail.at - proxy.calls[0].at >= 3000);
  // Longer than the time between two heartbeats.
  await sleep(1500);
  assert.deepEqual(
    proxy.calls.filter(({ at }) => at > fail.at + 300),
    [],
  );
});

test("a handler that blocks past its timeout and then returns fails as a crash", async (t) => {
  const { proxy, ids, unblock } = await startOn(t, [{ payload: "block", maxAttempts: 1 }], { timeout: "100ms" });
  await sleep(200);
  unblock();
  assert.match(errorOf(await jobIn("failed", ids[0])), /ran past its timeout, with the event loop blocked/);
  assert.equal(proxy.named(/^fail$/)[0].request.crashed, true);
});
