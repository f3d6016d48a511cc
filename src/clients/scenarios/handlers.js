// What handlers return, throw and do.
import assert from "node:assert/strict";
import { all, ENDLESS, echoes, followUp, post, STEPS, times } from "./kit/actions.js";
import { lastError, mostAtOnce, outcomes } from "./kit/scene.js";
import { call, completed, jobIn, jobsOf, until } from "./kit/server.js";

export default {
  async "turns what a handler returns or throws into the job's outcome"({ enqueue, start }) {
    const value = { text: 'é😀 "quoted"\n\u0000', snake_case: [1.5, null, false], camelCase: {} };
    const failures = [
      [{ do: "throw", message: "no route to host" }, /no route to host.*[aA]ctions\.(js|py|java)/s],
      [{ do: "throw", message: "long".repeat(200_000) }, /(long){1000}/],
      [{ do: "odd" }, /\w/],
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

  async "fails a job for good whose result cannot be stored, since its work is done"({ enqueue, start }) {
    const ids = await enqueue([{ do: "nan" }, { do: "cycle" }, { do: "big", bytes: 1_100_000 }]);
    start();
    for (const id of ids) {
      const job = await jobIn("failed", id);
      assert.deepEqual(outcomes(job), ["failed"]);
      assert.match(lastError(job), /^the result could not be stored: ./);
    }
  },

  async "fails for good on an invalid follow-up, and retries another refusal"({ queue, enqueue, start }) {
    const payloads = [
      { do: "enqueue", queue: "q".repeat(5000), value: 1 },
      { ...post(queue, "A"), side: "sell" },
    ];
    const [invalid, refused] = await enqueue(payloads, { maxAttempts: 2 });
    start();
    assert.deepEqual(outcomes(await jobIn("failed", invalid)), ["failed"]);
    const job = await jobIn("failed", refused);
    assert.deepEqual(outcomes(job), ["failed", "failed"]);
    assert.match(lastError(job), /insufficient_balance: ./);
  },

  async "keeps an integer beyond 2^53 exact"({ queue, start, proxy }) {
    const { id } = await call(
      "enqueue",
      `{"queue": "${queue}", "key": "big", "payload": {"do": "echo", "value": 9007199254740993}}`,
    );
    start();
    await jobIn("completed", id);
    assert.match(proxy.named(/^complete/)[0].text, /"result": ?9007199254740993\b/);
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
    const ids = await enqueue(payloads);
    // Completions pile up behind the first calls, so the oversized one has company.
    proxy.fault = async ({ name }) => {
      if (name !== "claim") await worker.saw("start", 40);
    };
    const worker = start({ concurrency: 40 });
    for (const id of [ids[20], ids[39]]) {
      assert.match(lastError(await jobIn("failed", id)), /^the result could not be stored: /);
    }
    await completed(queue, 38);
    assert.equal(worker.events("start").length, 40);
  },

  async "keeps steps, progress, follow-ups and a snooze"({ queue, enqueue, start }) {
    const [steps, progress, follow, snooze] = await enqueue([
      STEPS,
      { do: "progress", value: { done: 3 } },
      all(followUp(queue, { a_b: 1 }), post(queue, "BTC")),
      { do: "snooze", ms: 3_600_000 },
    ]);
    const worker = start();
    const stepped = await jobIn("completed", steps);
    assert.deepEqual([stepped.result, outcomes(stepped)], [[[1]], ["failed", "completed"]]);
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
    const { id } = await call("start-workflow", { name: queue, key: queue, steps });
    start();
    const isDone = (workflow) => workflow.state === "completed" && workflow;
    const workflow = await until("the workflow", () => call("get-workflow", { id }).then(isDone));
    assert.equal(workflow.steps.find(({ name }) => name === "child").result, 1);
  },

  async "does not undo a step that failed with noEffect"({ queue, start }) {
    const undo = (name) => ({ queue: `${queue}-undo`, payload: name });
    const steps = [
      { name: "reserve", queue, payload: echoes(1)[0], undo: undo("reserve") },
      {
        name: "charge",
        queue,
        payload: { do: "permanent", message: "declined", noEffect: true },
        undo: undo("charge"),
      },
    ];
    await call("start-workflow", { name: queue, key: queue, steps });
    start();
    const [first] = await until("an undo job", () => jobsOf(`${queue}-undo`).then((jobs) => jobs.length > 0 && jobs));
    assert.equal(first.payload, "reserve");
  },

  async "fails a handler at its timeout, and one that hangs after the grace"({ enqueue, start }) {
    const [polite, hanging] = await enqueue([ENDLESS, { do: "hang" }], { maxAttempts: 1 });
    const worker = start({ timeout: "2s", grace: "2s", concurrency: 2 });
    for (const id of [polite, hanging]) assert.match(lastError(await jobIn("failed", id)), /ran past its timeout/);
    assert.deepEqual(
      (await worker.saw("signal")).map(({ id, reason }) => [id, reason]),
      [[polite, "timed_out"]],
    );
    await jobIn("completed", (await enqueue(echoes(1)))[0]);
  },

  async "runs nothing of a fifo group beside a handler that goes on past its timeout"({ queue, enqueue, start }) {
    await call("set-queue", { queue, fifo: true, fifoOnFailure: "skip" });
    const ids = await enqueue(
      times(2, () => ({ do: "hang", ms: 3000 })),
      { group: "one", maxAttempts: 1 },
    );
    const worker = start({ timeout: "1s", concurrency: 4 });
    for (const id of ids) assert.match(lastError(await jobIn("failed", id)), /ran past its timeout/);
    assert.deepEqual(
      (await worker.saw("end", 2)).map(({ id }) => id),
      ids,
    );
    assert.equal(mostAtOnce(worker.events()), 1);
  },

  async "keeps the slot of a handler that goes on past its timeout"({ enqueue, start }) {
    const [slow, next] = await enqueue([{ do: "hang", ms: 3000 }, ...echoes(1)], { maxAttempts: 1 });
    const worker = start({ timeout: "1s" });
    await jobIn("failed", slow);
    await until("the next job's end", () => worker.events("end").some(({ id }) => id === next));
    assert.equal(mostAtOnce(worker.events()), 1);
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
