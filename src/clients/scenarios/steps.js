// A handler's steps: their names, their values and their effects.
import assert from "node:assert/strict";
import { all, catching, echo, effects, firstTime, step, THROW } from "./kit/actions.js";
import { lastError, outcomes } from "./kit/scene.js";
import { assertEffects, call, jobIn, until } from "./kit/server.js";

export default {
  async "makes a step's effects once, in the commit that completes the job"({ queue, enqueue, start }) {
    const [retried, snoozed, failing] = await enqueue(
      [
        all(step("buy", effects(queue, "A")), effects(queue, "B"), firstTime(THROW)),
        all(step("outer", step("inner", effects(queue, "C")), firstTime({ do: "snooze", ms: 10 }))),
        all(step("buy", effects(queue, "NEVER")), THROW),
      ],
      { maxAttempts: 2 },
    );
    start();
    assert.deepEqual(outcomes(await jobIn("completed", retried)), ["failed", "completed"]);
    await jobIn("completed", snoozed);
    await jobIn("failed", failing);
    await assertEffects(queue, ["A", "B", "C"]);
  },

  async "drops the effects of a step that threw, and keeps those of its inner steps"({ queue, enqueue, start }) {
    const again = step("outer", effects(queue, "A"), step("inner", effects(queue, "B")), firstTime(THROW));
    const [id] = await enqueue([
      all({ ...again, retried: true }, catching(step("lost", effects(queue, "NEVER"), THROW))),
    ]);
    start();
    assert.deepEqual(outcomes(await jobIn("completed", id)), ["completed"]);
    await assertEffects(queue, ["A", "B"]);
  },

  async "spawns from inside a step once"({ queue, start }) {
    const payload = all(step("plan", { do: "spawn", queue }), firstTime(THROW));
    const { id } = await call("start-workflow", {
      name: queue,
      key: queue,
      steps: [{ name: "parent", queue, payload }],
    });
    start();
    const hasEnded = (workflow) => workflow.state !== "running" && workflow;
    const { state, steps } = await until("the workflow", () => call("get-workflow", { id }).then(hasEnded));
    assert.deepEqual([state, steps.map(({ name }) => name)], ["completed", ["parent", "child"]]);
  },

  async "takes a step's name that is used again for another step"({ enqueue, start }) {
    const send = (value) => step("send", echo(value));
    const [id] = await enqueue([all(send("a"), send("b"), firstTime(THROW), send("c"))]);
    const worker = start();
    assert.deepEqual((await jobIn("completed", id)).result, [["a"], ["b"], ["c"]]);
    await worker.saw("end", 2);
    assert.equal(worker.events("step").length, 3);
  },

  async "names repeated, nested and retried steps alike in every attempt"({ enqueue, start }) {
    const retried = { ...step("send", firstTime(THROW, "inside"), echo(2)), retried: true };
    const outer = (value) => step("outer", step("send", echo(value)));
    const program = all(
      step("send", echo(1)),
      retried,
      outer(3),
      firstTime(THROW),
      outer(4),
      step("send", echo(5)),
      THROW,
    );
    const [id] = await enqueue([program], { maxAttempts: 2 });
    start();
    assert.deepEqual((await jobIn("failed", id)).checkpoints, {
      send: [1],
      "send#2": [2],
      "outer/send": [3],
      outer: [[3]],
      "outer#2/send": [4],
      "outer#2": [[4]],
      "send#3": [5],
    });
  },

  async "refuses overlapping steps of one name, and takes those of different names"({ enqueue, start }) {
    const nap = (name) => step(name, { do: "hang", ms: 3000 }, echo(name));
    const together = (...names) => ({ do: "together", actions: names.map(nap) });
    const [same, different] = await enqueue([together("a", "a"), together("a", "b")], { maxAttempts: 1 });
    start({ concurrency: 2 });
    assert.match(lastError(await jobIn("failed", same)), /overlap|already|still/);
    assert.deepEqual((await jobIn("completed", different)).result, [["a"], ["b"]]);
  },

  async "fails a job for good whose step's value cannot be stored, even if it is caught"({ enqueue, start }) {
    const unstorable = [{ do: "nan" }, { do: "big", bytes: 1_100_000 }].map((value) => step("mail", value));
    const ids = await enqueue([...unstorable, ...unstorable.map((each) => catching(each))]);
    start();
    for (const id of ids) {
      const job = await jobIn("failed", id);
      assert.deepEqual(outcomes(job), ["failed"]);
      assert.match(lastError(job), /^the value of step "mail" could not be stored: ./);
    }
  },
};
