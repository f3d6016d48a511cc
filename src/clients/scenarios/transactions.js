// Handlers that complete their job in a transaction of their own.
import assert from "node:assert/strict";
import { all, COMMIT, catching, connect, echoes, effects, firstTime, sql, step, THROW } from "./kit/actions.js";
import { query, write, writesOf } from "./kit/database.js";
import { lastError, outcomes } from "./kit/scene.js";
import { assertEffects, call, completed, jobIn } from "./kit/server.js";

const COMPLETE = { do: "complete", value: "mine" };

export default {
  async "commits its own rows, its effects and those of its steps with the job"({ queue, enqueue, start, proxy }) {
    const own = connect(COMPLETE, write(queue, "A"), effects(queue, "B"), firstTime(THROW), COMMIT);
    const [id] = await enqueue([all(step("buy", effects(queue, "A")), own)]);
    const worker = start();
    const job = await jobIn("completed", id);
    assert.deepEqual([job.result, outcomes(job)], ["mine", ["failed", "completed"]]);
    await worker.terminate();
    assert.deepEqual(await writesOf(queue), ["A"]);
    await assertEffects(queue, ["A", "B"]);
    assert.deepEqual(proxy.named(/^complete/), []);
  },

  async "fails the attempt when its own transaction did not commit"({ queue, enqueue, start }) {
    const endings = [[sql("rollback")], [], [catching(sql("select 1 / 0")), COMMIT]];
    const ids = await enqueue(
      endings.map((ending) => connect(COMPLETE, write(queue, "A"), ...ending)),
      { maxAttempts: 2 },
    );
    start();
    for (const id of ids) {
      const job = await jobIn("failed", id);
      assert.deepEqual(outcomes(job), ["failed", "failed"]);
      assert.match(lastError(job), /the transaction did not commit/);
    }
    assert.deepEqual(await writesOf(queue), []);
  },

  async "runs a step again whose own transaction did not commit"({ queue, enqueue, start }) {
    const own = connect(COMPLETE, write(queue, "A"), firstTime(sql("rollback")), COMMIT);
    const [id] = await enqueue([step("save", own)]);
    start();
    assert.deepEqual(outcomes(await jobIn("completed", id)), ["failed", "completed"]);
    assert.deepEqual(await writesOf(queue), ["A"]);
  },

  async "reports other jobs while its own transaction is left open"({ queue, enqueue, start }) {
    const named = sql(`set application_name = '${queue}'`);
    const [id] = await enqueue([{ ...connect(COMPLETE, named), leftOpen: true }], { maxAttempts: 1 });
    const worker = start({ concurrency: 2, lease: "600s" });
    await worker.saw("end");
    const [failing] = await enqueue([THROW, ...echoes(5)], { maxAttempts: 1 });
    await completed(queue, 5);
    await jobIn("failed", failing);
    await query("select pg_terminate_backend(pid) from pg_stat_activity where application_name = $1", [queue]);
    assert.match(lastError(await jobIn("failed", id)), /the transaction did not commit/);
  },

  async "refuses to complete or checkpoint on a connection with no transaction"({ queue, enqueue, start }) {
    const calls = [COMPLETE, { do: "checkpoint", name: "write", actions: [] }];
    const ids = await enqueue(
      calls.map((action) => ({ ...connect(action, write(queue, "A")), autocommit: true })),
      { maxAttempts: 1 },
    );
    start();
    for (const id of ids) {
      const job = await jobIn("failed", id);
      assert.match(lastError(job), /transaction/);
      assert.deepEqual(job.checkpoints ?? {}, {});
    }
    assert.deepEqual(await writesOf(queue), []);
  },

  async "refuses a job's effects before and after it completes in its own transaction"({ queue, enqueue, start }) {
    const own = connect(COMPLETE, COMMIT);
    const payloads = [all(effects(queue, "A"), own), all(own, catching(effects(queue, "B"), { do: "die" }))];
    const [before, after] = await enqueue(payloads, { maxAttempts: 1 });
    const worker = start();
    await jobIn("failed", before);
    await jobIn("completed", after);
    // The handler would have died if the effects had been taken.
    await worker.saw("end", 2);
    await assertEffects(queue, []);
  },

  async "leaves a job completed whose handler throws after the commit"({ queue, enqueue, start }) {
    const [id, next] = await enqueue([all(connect(COMPLETE, write(queue, "A"), COMMIT), THROW), ...echoes(1)]);
    const worker = start();
    await jobIn("completed", next);
    await worker.saw("end", 2);
    await worker.terminate();
    assert.deepEqual(outcomes(await call("get-job", { id })), ["completed"]);
    assert.deepEqual(await writesOf(queue), ["A"]);
  },
};
