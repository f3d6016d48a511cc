// Workers that die or cannot work, and the jobs that were near.
import assert from "node:assert/strict";
import { DIE, echoes, times } from "./kit/actions.js";
import { Crew } from "./kit/crew.js";
import { lastError, outcomes, turnSlow } from "./kit/scene.js";
import { call, countsOf, jobIn, jobsOf, until } from "./kit/server.js";

/** Puts a job that ends its process in the middle of the others, and restarts the worker after each death. */
async function failsAlone(scene, healthy, settings, options) {
  const middle = healthy.length / 2;
  const ids = await scene.enqueue(healthy.toSpliced(middle, 0, DIE), options);
  const { completed, failed } = await new Crew(scene, settings).finish();
  assert.deepEqual({ completed, failed }, { completed: healthy.length, failed: 1 });
  assert.match(lastError(await jobIn("failed", ids[middle])), /crash|died/);
}

const naps = (count) => times(count, () => ({ do: "sleep", ms: 300 }));

export default {
  "fails only the poison job among 1,200 quick ones": (scene) => failsAlone(scene, echoes(1200)),

  "fails only the poison job among 16 that run beside it": (scene) =>
    failsAlone(scene, naps(16), { concurrency: 8, prefetch: 0 }),

  "fails only the poison job where the others have one attempt to spare": (scene) =>
    failsAlone(scene, naps(8), { concurrency: 8 }, { maxAttempts: 2 }),

  async "fails only the job that blocks its process past a timeout"({ queue, enqueue, start }) {
    const ids = await enqueue(echoes(80).with(60, { do: "freeze" }), { maxAttempts: 3 });
    const workers = [];
    const hasMetIt = (worker) => worker.events("start").some(({ id }) => id === ids[60]);
    // Nothing kills or reaps a blocked worker, so the next gets only the jobs that it lets go of.
    await until("every job to end", async () => {
      if (workers.every(hasMetIt)) workers.push(start({ timeout: "2s", grace: "1s", lease: "4s" }));
      const { waiting, running } = await countsOf(queue);
      return waiting + running === 0;
    });
    const failed = (await jobsOf(queue)).filter(({ state }) => state === "failed");
    assert.deepEqual(
      failed.map(({ id }) => id),
      [ids[60]],
    );
    assert.match(failed[0].error, /timeout|crash|died/);
  },

  async "runs the jobs of a killed worker again at full concurrency"({ enqueue, start }) {
    await enqueue(times(8, () => ({ do: "sleep", ms: 600_000 })));
    const first = start({ concurrency: 8 });
    await first.saw("start", 8);
    await first.kill();
    await call("reap-executor", { executor: first.executor });
    const started = await start({ concurrency: 8 }).saw("start", 8);
    assert.deepEqual(
      started.map(({ attempt }) => attempt),
      times(8, () => 2),
    );
  },

  async "never fails a job that was only fetched ahead, with a maxAttempts of 1"(scene) {
    const { queue, proxy } = scene;
    // So the worker still holds what it fetched ahead when it is killed.
    proxy.fault = ({ name }) => (name.startsWith("release") ? "lose request" : undefined);
    const { worker, slow } = await turnSlow(scene, {}, { maxAttempts: 1 });
    await until("a job that was fetched ahead", () => proxy.named(/^release/).length > 0);
    await worker.kill();
    await call("reap-executor", { executor: worker.executor });
    const begun = new Set(worker.events("start").map(({ id }) => id));
    await jobIn(
      "failed",
      slow.find((id) => begun.has(id)),
    );
    const others = (await jobsOf(queue)).filter(({ id }) => !begun.has(id));
    assert.deepEqual(new Set(others.map(({ state }) => state)), new Set(["waiting"]));
  },

  async "ends as failed when every slot is stuck, and claims nothing meanwhile"({ enqueue, start }) {
    const stuck = await enqueue(
      times(2, () => ({ do: "hang" })),
      { priority: 1 },
    );
    const [next] = await enqueue(echoes(1));
    const worker = start({ concurrency: 2, timeout: "1s", grace: "1s" });
    assert.equal(await worker.exitCode(), 1);
    assert.equal(worker.events("raised")[0].state, "failed");
    for (const id of stuck) assert.match((await call("get-job", { id })).attempts[0].error, /ran past its timeout/);
    assert.deepEqual(outcomes(await call("get-job", { id: next })), []);
  },
};
