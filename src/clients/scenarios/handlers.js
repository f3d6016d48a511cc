// What handlers return, throw and do.
import assert from "node:assert/strict";
import { ENDLESS, echoes, lastError, outcomes } from "./kit/scene.js";
import { call, jobIn, jobsOf, until } from "./kit/server.js";

export default {
  async "turns what a handler returns or throws into the job's outcome"({ enqueue, start }) {
    const value = { text: 'é😀 "quoted"\n\u0000', snake_case: [1.5, null, false], camelCase: {} };
    const failures = [
      [{ do: "throw", message: "no route to host" }, /no route to host.*(worker\.(js|py)|ScenarioWorker)/s],
      [{ do: "throw", message: "long".repeat(200_000) }, /(long){1000}/],
      [{ do: "odd" }, /\w/],
      [{ do: "nan" }, /^the result could not be stored: ./],
      [{ do: "cycle" }, /^the result could not be stored: ./],
    ];
    const failing = await enqueue(
      failures.map(([payload]) => payload),
      { maxAttempts: 2 },
    );
    const [permanent] = await enqueue([{ do: "permanent", message: "no such user" }]);
    const values = [value, 0, false, ""];
    const returning = await enqueue(values.map((value) => ({ do: "echo", value })));
    start();
    for (const [index, id] of returning.entries())
      assert.deepEqual((await jobIn("completed", id)).result, values[index]);
    for (const [index, id] of failing.entries()) {
      const job = await jobIn("failed", id);
      assert.deepEqual(outcomes(job), ["failed", "failed"]);
      assert.match(lastError(job), failures[index][1]);
    }
    const job = await jobIn("failed", permanent);
    assert.deepEqual(outcomes(job), ["failed"]);
    assert.match(lastError(job), /no such user/);
  },

  async "fails a payload that does not fit the handler's type"({ enqueue, start }) {
    const [misfit, fit] = await enqueue([{ n: "seven" }, { n: 7 }], { maxAttempts: 1 });
    const worker = start({ typed: true });
    assert.match(lastError(await jobIn("failed", misfit)), /^the payload does not fit/);
    assert.equal((await jobIn("completed", fit)).result, 7);
    assert.deepEqual(
      (await worker.saw("start")).map(({ id }) => id),
      [fit],
    );
  },

  async "does not let one oversized result sink its batch"({ queue, enqueue, start, proxy }) {
    const payloads = echoes(40).with(20, { do: "big", bytes: 1_100_000 }).with(39, { do: "big", bytes: 6_000_000 });
    const ids = await enqueue(payloads, { maxAttempts: 1 });
    // Completions pile up behind the first calls, so the oversized one has company.
    proxy.fault = async ({ name }) => {
      if (name !== "claim") await worker.saw("start", 40);
    };
    const worker = start({ concurrency: 40 });
    for (const id of [ids[20], ids[39]]) {
      assert.match(lastError(await jobIn("failed", id)), /^the result could not be stored: /);
    }
    await until("the others", async () => (await call("get-queue", { queue })).counts.completed === 38);
    assert.equal(worker.events("start").length, 40);
  },

  async "keeps steps, progress, follow-ups and a snooze"({ queue, enqueue, start }) {
    const [steps, progress, follow, snooze] = await enqueue([
      { do: "steps" },
      { do: "progress", value: { done: 3 } },
      { do: "follow", queue: `${queue}-next`, account: queue, value: { a_b: 1 } },
      { do: "snooze" },
    ]);
    const worker = start();
    const stepped = await jobIn("completed", steps);
    assert.deepEqual([stepped.result, outcomes(stepped)], [1, ["failed", "completed"]]);
    assert.equal(worker.events("step").length, 1);
    assert.deepEqual((await jobIn("completed", progress)).progress, { done: 3 });
    await jobIn("completed", follow);
    const children = await jobsOf(`${queue}-next`);
    assert.deepEqual(
      children.map(({ parentId, payload }) => [parentId, payload]),
      [[follow, { a_b: 1 }]],
    );
    assert.equal((await call("get-balance", { account: queue, token: "BTC" })).cost, "0.3");
    const isSnoozed = (job) => Date.parse(job.runAt) > Date.now() + 3_000_000 && job;
    assert.deepEqual(outcomes(await until("the snooze", () => call("get-job", { id: snooze }).then(isSnoozed))), []);
  },

  async "spawns a workflow's steps"({ queue, start }) {
    const steps = [{ name: "parent", queue, payload: { do: "spawn", queue } }];
    const { id } = await call("start-workflow", { name: queue, steps });
    start();
    const isDone = (workflow) => workflow.state === "completed" && workflow;
    const workflow = await until("the workflow", () => call("get-workflow", { id }).then(isDone));
    assert.equal(workflow.steps.find(({ name }) => name === "child").result, 1);
  },

  async "fails a handler at its timeout, and frees the slot of one that hangs"({ enqueue, start }) {
    const [polite, hanging, next] = await enqueue([ENDLESS, { do: "hang" }, ...echoes(1)], { maxAttempts: 1 });
    const worker = start({ timeout: "2s" });
    for (const id of [polite, hanging]) assert.match(lastError(await jobIn("failed", id)), /ran past its timeout/);
    assert.deepEqual(worker.events("signal"), [{ event: "signal", id: polite, reason: "timed_out" }]);
    await jobIn("completed", next);
  },

  async "tells a handler of a cancel"({ enqueue, start }) {
    const [id] = await enqueue([ENDLESS]);
    const worker = start();
    await worker.saw("start");
    await call("cancel-job", { id });
    assert.equal((await worker.saw("signal"))[0].reason, "cancelled");
    await jobIn("cancelled", id);
  },
};
