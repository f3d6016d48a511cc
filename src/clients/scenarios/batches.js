// Batch handlers, sleeps and middleware.
import assert from "node:assert/strict";
import { all, DIE, echo, echoes, effects, step, THROW, times } from "./kit/actions.js";
import { Crew } from "./kit/crew.js";
import { lastError, outcomes } from "./kit/scene.js";
import { assertEffects, call, completed, countsOf, jobIn, until } from "./kit/server.js";

const sizes = (worker) => worker.events("batch").map(({ ids }) => ids.length);

/** Each library writes a duration in its own way: as seconds, as "1500ms" or as "PT1M30S". */
function millis(duration) {
  const units = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
  const parts = `${duration}`.toLowerCase().matchAll(/([\d.]+)(ms|h|m|s)?/g);
  return [...parts].reduce((sum, [, count, unit = "s"]) => sum + count * units[unit], 0);
}

export default {
  async "runs full batches in one slot, and gives each job its own outcome"({ queue, enqueue, start }) {
    const payloads = echoes(25)
      .with(3, THROW)
      .with(4, step("a", effects(queue, "made")));
    const ids = await enqueue(payloads, { maxAttempts: 1 });
    const worker = start({ mode: "drain", prefetch: 0, batch: { size: 10 } });
    assert.equal(await worker.exitCode(), 0);
    assert.deepEqual(sizes(worker), [10, 10, 5]);
    assert.deepEqual(
      worker.events("around").map(({ id }) => id),
      [ids[0], ids[10], ids[20]],
    );
    assert.match(lastError(await jobIn("failed", ids[3])), /as planned/);
    assert.equal((await jobIn("completed", ids[24])).result, 24);
    assert.equal((await countsOf(queue)).completed, 24);
    await assertEffects(queue, ["made"]);
  },

  async "waits for a batch to fill, and fails all 333 in a few calls"({ queue, enqueue, start, proxy }) {
    await enqueue([{ ...THROW, whole: true }], { maxAttempts: 1 });
    const worker = start({ batch: { size: 333, wait: "600s" } });
    await until("a claim for the rest", () => proxy.named(/^claim$/).length > 1);
    await enqueue(echoes(332), { maxAttempts: 1 });
    await until("333 failed jobs", async () => (await countsOf(queue)).failed === 333);
    assert.deepEqual(sizes(worker), [333]);
    const calls = proxy.named(/^fail/).length;
    assert(calls <= 5, `it took ${calls} calls`);
  },

  async "runs within a drain's limit a batch that would wait for longer"({ queue, enqueue, start }) {
    await enqueue(echoes(3));
    const worker = start({ mode: "drain", limit: "10s", batch: { size: 10, wait: "600s" } });
    assert.equal(await worker.exitCode(), 0);
    assert.deepEqual(sizes(worker), [3]);
    assert.equal((await countsOf(queue)).completed, 3);
  },

  async "gives back at a stop the batch that still waits to fill"({ enqueue, start, proxy }) {
    const ids = await enqueue(echoes(3));
    const worker = start({ batch: { size: 10, wait: "600s" } });
    await until("a claim for the rest", () => proxy.named(/^claim$/).length > 2);
    await worker.terminate();
    assert.deepEqual(sizes(worker), []);
    for (const id of ids) assert.deepEqual(outcomes(await jobIn("waiting", id)), []);
  },

  async "fails only the poison job in a batch whose others have one attempt to spare"(scene) {
    const ids = await scene.enqueue(echoes(12).with(5, DIE), { maxAttempts: 2 });
    const counts = await new Crew(scene, { batch: { size: 12 } }).finish();
    assert.deepEqual([counts.completed, counts.failed], [11, 1]);
    assert.match(lastError(await jobIn("failed", ids[5])), /crash|died/);
  },

  async "sleeps with no slot and no attempt, and sleeps the rest if woken early"({ queue, enqueue, start, proxy }) {
    const nap = (ms) => ({ do: "sleepFor", name: "nap", ms });
    const [long] = await enqueue([all(nap(3_600_000), echo("woke"))], { priority: 1, maxAttempts: 1 });
    const [short] = await enqueue([all(step("a"), ...times(2, () => nap(200)), echo("woke"))], { maxAttempts: 1 });
    const worker = start();
    await completed(queue, 1);
    const job = await jobIn("completed", short);
    assert.deepEqual([job.result, outcomes(job)], [[[], "woke"], ["completed"]]);
    assert.equal(worker.events("step").length, 1);
    const releases = proxy.requests("release").length;
    await call("update-job", { id: long, runAt: job.endedAt });
    const second = await until("a second snooze", () => proxy.requests("release")[releases]);
    const restMs = millis(second.delay);
    // The other job's two naps have passed since the sleep began.
    assert(restMs <= 3_600_000 - 400 && restMs > 3_300_000, `it slept on for ${second.delay}`);
    assert.equal(proxy.named(/^checkpoint$/).length, 4);
  },
};
