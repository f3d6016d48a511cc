// Workers that do not stay: a drain, and the receiver of pushes.
import assert from "node:assert/strict";
import { createHmac, randomBytes } from "node:crypto";
import { ENDLESS, echoes, lastError, outcomes } from "./kit/scene.js";
import { call, jobIn, jobsOf } from "./kit/server.js";

const secretOf = (key) => `whsec_${key.toString("base64")}`;

export default {
  async "drains a queue, follow-ups included"({ queue, enqueue, start }) {
    await enqueue([...echoes(30), { do: "follow", queue, account: queue, value: { do: "echo", value: 1 } }]);
    const worker = start({ mode: "drain", concurrency: 3 });
    assert.equal(await worker.exitCode(), 0);
    assert.equal(worker.events("drained")[0].count, 32);
    assert.equal((await call("get-queue", { queue })).counts.completed, 32);
  },

  async "drains until a deadline"({ enqueue, start }) {
    const [id] = await enqueue([ENDLESS]);
    const worker = start({ mode: "drain", limit: "5s", grace: "1s" });
    assert.equal(await worker.exitCode(), 0);
    assert.equal(worker.events("signal")[0].reason, "stopping");
    const job = await call("get-job", { id });
    assert.deepEqual([job.state, outcomes(job)], ["waiting", []]);
  },

  async "runs its handlers on pushed jobs, and only on signed ones"({ queue, enqueue, start, relay }) {
    const key = randomBytes(32);
    const worker = start({ mode: "push", secret: secretOf(key) });
    const [{ port }] = await worker.saw("listening");

    const job = { id: "1", uid: "u", queue, attempt: 1, maxAttempts: 1, receipt: "r", payload: echoes(8)[7] };
    const push = async ({ signer = key, age = 0, signed = job, sent = signed }) => {
      const timestamp = String(Math.floor(Date.now() / 1000) - age);
      const mac = createHmac("sha256", signer)
        .update(`1.${timestamp}.${JSON.stringify(signed)}`)
        .digest("base64");
      const headers = { "webhook-id": "1", "webhook-timestamp": timestamp, "webhook-signature": `v1,AAAA v1,${mac}` };
      return (await fetch(`http://127.0.0.1:${port}`, { method: "POST", headers, body: JSON.stringify(sent) })).status;
    };
    for (const flaw of [{ signer: randomBytes(32) }, { age: 600 }, { age: -600 }, { sent: { ...job, id: "2" } }]) {
      assert.equal(await push(flaw), 401);
    }
    assert.equal(await push({ signed: { ...job, queue: "another" } }), 404);
    assert.deepEqual(worker.events("start"), []);
    assert.equal(await push({}), 200);

    await call("set-queue", { queue, push: { url: `${relay.url}/${port}`, secret: secretOf(key) } });
    const [echo, steps, permanent, follow] = await enqueue([
      { do: "echo", value: { width: "é" } },
      { do: "steps" },
      { do: "permanent", message: "no such image" },
      { do: "follow", queue: `${queue}-next`, account: queue, value: 1 },
    ]);
    assert.deepEqual((await jobIn("completed", echo)).result, { width: "é" });
    const stepped = await jobIn("completed", steps);
    assert.deepEqual([stepped.result, outcomes(stepped)], [1, ["failed", "completed"]]);
    const failed = await jobIn("failed", permanent);
    assert.deepEqual(outcomes(failed), ["failed"]);
    assert.match(lastError(failed), /no such image/);
    await jobIn("completed", follow);
    assert.equal((await jobsOf(`${queue}-next`)).length, 1);
    await call("set-queue", { queue, push: null });
  },
};
