import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { test } from "node:test";
import { jobIn, until } from "../../scenarios/kit/server.js";
import { behindProxy, dibs, errorOf, logger, outcomesOf } from "./kit.js";

const refusal = (status, code) => ({ status, body: JSON.stringify({ status, code, detail: "by the test" }) });

/** A promise, and the function that resolves it. */
function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

test("after start() a refused key is an outage, and the worker keeps its result", async (t) => {
  const { proxy, client } = await behindProxy(t);
  const queue = randomUUID();
  const { opened, open } = gate();
  const worker = client.worker({ logger }).handle(queue, () => opened);
  t.after(() => worker.stop());
  assert.equal(worker.state, "new");
  proxy.fault = () => refusal(401, "unauthenticated");
  assert.equal(worker.start().state, "running");
  await until("away", () => worker.state === "away");
  proxy.fault = () => undefined;
  await until("running", () => worker.state === "running");

  const { id } = await dibs.enqueue(queue);
  await until("a heartbeat", () => proxy.named(/^heartbeat$/).length > 0);
  proxy.fault = () => refusal(403, "forbidden");
  await until("away, as only heartbeats show", () => worker.state === "away");
  open("kept");
  await until("a second try", () => proxy.named(/^complete$/).length > 1);
  proxy.fault = () => undefined;
  const job = await jobIn("completed", id);
  assert.deepEqual([job.result, outcomesOf(job)], ["kept", ["completed"]]);
  const stopped = worker.stop();
  assert.equal(worker.state, "stopping");
  await stopped;
  assert.deepEqual([worker.state, worker.failure], ["stopped", undefined]);
});

test("under run() a refused key ends the worker", async (t) => {
  const { client } = await behindProxy(t, { apiKey: "not-the-key-0123456789" });
  const worker = client.worker({ logger }).handle("q", () => {});
  await assert.rejects(worker.run(), { code: "unauthenticated" });
  assert.deepEqual([worker.state, worker.failure.code], ["failed", "unauthenticated"]);
});

test("a dead lease thread ends the worker, which still reports what it holds", async () => {
  const queue = randomUUID();
  const { id } = await dibs.enqueue(queue);
  const started = once(process, "worker");
  const worker = dibs.worker({ logger }).handle(queue, async () => {
    const [thread] = await started;
    await thread.terminate();
    return "done";
  });
  await assert.rejects(worker.run(), /lease thread has died/);
  assert.deepEqual([worker.state, (await dibs.getJob({ id })).result], ["failed", "done"]);
});

test("a handler keeps its slot past its grace until it ends, and the last free slot to get stuck ends the worker", async () => {
  const queue = randomUUID();
  const enqueue = async (payload) => (await dibs.enqueue(queue, payload, { maxAttempts: 1 })).id;
  const gates = { first: gate(), second: gate(), third: gate() };
  const begun = [];
  const worker = dibs.worker({ logger, concurrency: 2, timeout: "100ms", grace: 0 }).handle(queue, ({ payload }) => {
    begun.push(payload);
    if (payload === "second") gates.first.open();
    return gates[payload].opened;
  });
  const ended = assert.rejects(worker.run(), /every slot is stuck/);
  assert.match(errorOf(await jobIn("failed", await enqueue("first"))), /past its timeout.*did not end/s);
  // The first ends as the second begins, so that only one slot is stuck after it.
  await jobIn("failed", await enqueue("second"));
  assert.equal(worker.state, "running");
  await enqueue("third");
  const fourth = await enqueue("fourth");
  await ended;
  assert.deepEqual([begun, worker.state], [["first", "second", "third"], "failed"]);
  assert.deepEqual(outcomesOf(await jobIn("waiting", fourth)), []);
});

test("what a handler puts in an AsyncLocalStorage does not reach the next job", async () => {
  const queue = randomUUID();
  await dibs.enqueueBatch({ jobs: Array.from({ length: 20 }, () => ({ queue })) });
  const storage = new AsyncLocalStorage();
  const seen = new Set();
  const worker = dibs.worker({ concurrency: 4 }).handle(queue, (job) => {
    seen.add(storage.getStore());
    storage.enterWith(job.id);
  });
  assert.equal(await storage.run("the application's", () => worker.drain()), 20);
  assert.deepEqual([...seen], ["the application's"]);
});

test("a refusal that a retry could cure fails only the attempt", async () => {
  const queue = randomUUID();
  await dibs.setQueue({ queue, backoff: { initial: "1h", max: "1h" } });
  const sale = { account: queue, token: "T", side: "sell", quantity: "1", unitPrice: "1" };
  const actions = {
    sell: (job) => job.post(sale),
    sellInStep: (job) => job.step("sell", () => job.post(sale)),
    invalid: (job) => job.enqueue(""),
    invalidInStep: (job) => job.step("x", () => job.enqueue("")).catch(() => "caught"),
    plain: () => {},
  };
  const { jobs } = await dibs.enqueueBatch({ jobs: Object.keys(actions).map((payload) => ({ queue, payload })) });
  await dibs
    .worker({ logger, concurrency: 5 })
    .handle(queue, (job) => actions[job.payload](job))
    .drain();
  const ended = await Promise.all(jobs.map(({ id }) => dibs.getJob({ id })));
  assert.deepEqual(
    ended.map((job) => [job.state, errorOf(job)?.split(":")[0]]),
    [
      ["waiting", "insufficient_balance"],
      ["waiting", "insufficient_balance"],
      ["failed", "the result could not be stored"],
      ["failed", 'the value of step "x" could not be stored'],
      ["completed", undefined],
    ],
  );
});

test("a gateway's 413 ends no worker", async (t) => {
  const { proxy, client } = await behindProxy(t);
  const queue = randomUUID();
  const enqueue = async (payload) => (await dibs.enqueue(queue, payload, { maxAttempts: 1 })).id;
  const [returns, throws] = [await enqueue("returns"), await enqueue("throws")];
  proxy.fault = ({ request }) =>
    proxy.calls.length === 1 || JSON.stringify(request).length > 5000 ? { status: 413, body: "too large" } : undefined;
  const large = "x".repeat(10_000);
  const worker = client.worker({ logger }).handle(queue, (job) => (job.id === returns ? large : Promise.reject(large)));
  assert.equal(await worker.drain(), 2);
  assert.match(errorOf(await jobIn("failed", returns)), /^the result could not be stored: .*413/);
  assert.match(errorOf(await jobIn("failed", throws)), /^x{1000}$/);
});
