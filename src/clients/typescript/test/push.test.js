import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { test } from "node:test";
import { connect, dibs, errorOf, logger } from "./kit.js";

function signed(job) {
  const body = JSON.stringify(job);
  const now = String(Math.floor(Date.now() / 1000));
  const signature = `v1,${createHmac("sha256", "new").update(`1.${now}.${body}`).digest("base64")}`;
  const headers = { "webhook-id": "1", "webhook-timestamp": now, "webhook-signature": signature };
  return new Request("http://app/", { method: "POST", headers, body });
}

/** Pushes a job that is really claimed. Returns the handler's response, and the job before Dibs would have read that. */
async function push(handler) {
  const queue = randomUUID();
  const { id } = await dibs.enqueue(queue);
  const { jobs } = await dibs.claim({ queue, executor: "test" });
  const response = await dibs.worker({ logger }).handle(queue, handler).pushHandler("whsec_bmV3")(signed(jobs[0]));
  return { response, job: await dibs.getJob({ id }) };
}

test("a push handler speaks the Fetch API, and takes any of its secrets", async () => {
  const handle = dibs
    .worker()
    .handle("q", (job) => job.payload + 1)
    .pushHandler("whsec_b2xk", "whsec_bmV3");
  assert.equal(await (await handle(signed({ id: "1", queue: "q", receipt: "r", payload: 1 }))).json(), 2);
  assert.equal((await handle(new Request("http://app/", { method: "POST", body: "{}" }))).status, 401);
});

test("the reply to a push does not complete a job whose transaction was rolled back", async (t) => {
  const client = await connect(t);
  const endWith = (ending) => async (job) => {
    await client.query("begin");
    await dibs.in(client).complete(job);
    await client.query(ending);
  };
  const { response } = await push(endWith("rollback"));
  assert.equal(response.status, 500);
  assert.match(await response.text(), /^the transaction did not commit/);
  const committed = await push(endWith("commit"));
  assert.deepEqual([committed.response.status, committed.job.state], [200, "completed"]);
});

test("a pushed job fails for good if its result or a follow-up cannot be stored", async () => {
  for (const handler of [() => "x".repeat(1_100_000), () => new Map(), (job) => job.enqueue("")]) {
    const { job } = await push(handler);
    assert.equal(job.state, "failed");
    assert.match(errorOf(job), /^the result could not be stored: ./);
  }
});
