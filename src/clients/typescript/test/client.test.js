// What the scenarios leave out. It needs a server: DIBS_URL, DIBS_API_KEY and DATABASE_URL.
import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { test } from "node:test";
import { trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { Dibs, DibsError, PermanentError, testHandler } from "dibs-client";
import pg from "pg";
import { FaultyProxy } from "../../scenarios/kit/proxy.js";

const dibs = new Dibs();
const logger = { warn() {} };

async function behindProxy(t, options) {
  const proxy = await FaultyProxy.start((path) => process.env.DIBS_URL + path);
  t.after(() => proxy.close());
  return { proxy, client: new Dibs({ url: proxy.url, ...options }) };
}

test("a lost reply is repeated only where that has no second effect", async (t) => {
  const { proxy, client } = await behindProxy(t);
  proxy.fault = () => (proxy.calls.length === 1 ? "lose reply" : undefined);
  const queue = randomUUID();
  assert.equal((await client.enqueue(queue, 1, { key: "k" })).created, false);
  for (const unsafe of [
    () => client.enqueue(queue, 2),
    () => client.enqueue(queue, 3, { key: "a", replace: true }),
    () => client.enqueue(queue, 4, { key: "b", keyUntil: "started" }),
    () => client.enqueueBatch({ jobs: [{ queue, key: "c" }, { queue }] }),
    () => client.postTransaction({ account: queue, token: "T", side: "buy", quantity: "1", unitPrice: "1" }),
  ]) {
    proxy.calls = [];
    await assert.rejects(unsafe, { name: "DibsError", code: "unavailable", outcomeUnknown: true });
    assert.equal(proxy.calls.length, 1);
  }
  assert.equal((await dibs.getQueue({ queue })).counts.waiting, 6);
});

test("any call is repeated if nothing was written, and a later refusal hides no write", async (t) => {
  const { proxy, client } = await behindProxy(t, { retryFor: "2s" });
  const busy = { status: 503, body: '{"code": "overloaded", "detail": "busy"}' };
  proxy.fault = () => (proxy.calls.length === 1 ? busy : undefined);
  assert.equal((await client.enqueue(randomUUID())).created, true);
  proxy.fault = () => (proxy.calls.length === 3 ? "lose request" : busy);
  await assert.rejects(client.enqueue(randomUUID(), 1, { key: "k" }), { code: "unavailable", outcomeUnknown: true });
  const away = new Dibs({ url: proxy.url, retryFor: 0 });
  proxy.close();
  await assert.rejects(away.enqueue("q"), { status: 0, code: "unavailable", outcomeUnknown: false });
});

test("bad input is named", async () => {
  await assert.rejects(dibs.enqueue("q", 1, { dealy: "5m" }), {
    status: 400,
    code: "invalid_request",
    detail: /dealy/,
  });
  await assert.rejects(dibs.enqueue("q", { seen: new Set([1]) }), /cannot hold a Set/);
  await assert.rejects(dibs.worker().run(), /no handler/);
  assert.throws(() => dibs.worker({ lease: "soon" }), /lease must be a duration/);
  assert.throws(() => dibs.worker({ concurrency: 0 }), /concurrency/);
  assert.throws(() => dibs.worker().pushHandler("hunter2"), /whsec_/);
  assert.throws(() => new Dibs({ url: "localhost:8080" }), /http/);
});

test("lists are read page by page, and decimals keep their digits", async () => {
  const queue = randomUUID();
  await dibs.enqueueBatch({ jobs: [1, 2, 3, 4, 5].map((payload) => ({ queue, payload })) });
  const payloads = [];
  for await (const job of dibs.iterateJobs({ queue, limit: 2 })) payloads.push(job.payload);
  assert.deepEqual(payloads.sort(), [1, 2, 3, 4, 5]);
  const quantity = "123456789012345678.000000000000000001";
  const posted = await dibs.postTransaction({ account: queue, token: "T", side: "buy", quantity, unitPrice: "1" });
  assert.equal(posted.balance.amount, quantity);
});

test("enqueue, checkpoint and complete join the caller's transaction", async (t) => {
  const client = new pg.Client(process.env.DATABASE_URL);
  await client.connect();
  t.after(() => client.end());
  const queue = randomUUID();
  await client.query("begin");
  const gone = await dibs.in(client).enqueue(queue);
  await client.query("rollback");
  await assert.rejects(dibs.getJob({ id: gone }), { code: "not_found" });

  const options = { key: "k", group: "g", priority: 3, maxAttempts: 1, delay: "0s", keyUntil: "ended" };
  const id = await dibs.in(client).enqueue(queue, ["it's"], options);
  const seen = [];
  const worker = dibs.worker().handle(queue, async (job) => {
    await client.query("begin");
    seen.push(
      job.payload,
      job.group,
      await dibs.in(client).checkpoint(job, "a"),
      await dibs.in(client).checkpoint(job, "a"),
    );
    await dibs.in(client).complete(job, { by: "sql" });
    await client.query("commit");
    seen.push(
      await dibs
        .in(client)
        .complete(job)
        .catch((error) => error instanceof DibsError && error.code),
    );
  });
  await worker.drain();
  assert.deepEqual(seen, [["it's"], "g", true, false, "claim_lost"]);
  assert.deepEqual((await dibs.getJob({ id })).result, { by: "sql" });
});

test("a handler's span continues the trace of its enqueue", async () => {
  const spans = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(spans)] }).register();
  const queue = randomUUID();
  const parent = await trace.getTracer("test").startActiveSpan("request", async (span) => {
    await dibs.enqueue(queue, null, { maxAttempts: 1 });
    return span.spanContext();
  });
  let active;
  const worker = dibs.worker({ logger }).handle(queue, () => {
    active = trace.getActiveSpan().spanContext().spanId;
    throw new Error("no");
  });
  await worker.drain();
  const [span] = spans.getFinishedSpans();
  assert.deepEqual(
    [span.name, span.spanContext().traceId, span.parentSpanContext.spanId, span.spanContext().spanId, span.status.code],
    [`process ${queue}`, parent.traceId, parent.spanId, active, 2],
  );
});

test("stop() ends a run, and takes its signal listeners away", async () => {
  const listeners = process.listenerCount("SIGTERM");
  const worker = dibs.worker().handle(randomUUID(), () => {});
  const running = worker.run();
  await assert.rejects(worker.run(), /already running/);
  await worker.stop();
  await running;
  assert.equal(process.listenerCount("SIGTERM"), listeners);
  assert.equal(await worker.drain(), 0);
});

test("a push handler speaks the Fetch API, and takes any of its secrets", async () => {
  const handle = dibs
    .worker()
    .handle("q", (job) => job.payload + 1)
    .pushHandler("whsec_b2xk", "whsec_bmV3");
  const body = JSON.stringify({ id: "1", queue: "q", receipt: "r", payload: 1 });
  const now = String(Math.floor(Date.now() / 1000));
  const signature = `v1,${createHmac("sha256", "new").update(`1.${now}.${body}`).digest("base64")}`;
  const headers = { "webhook-id": "1", "webhook-timestamp": now, "webhook-signature": signature };
  assert.equal(await (await handle(new Request("http://app/", { method: "POST", headers, body }))).json(), 2);
  assert.equal((await handle(new Request("http://app/", { method: "POST", body }))).status, 401);
});

test("testHandler shows what a worker would report", async () => {
  let charges = 0;
  const handler = async (job) => {
    const at = await job.step("constructor", () => new Date(++charges));
    await job.progress(50);
    if (job.attempt === 1) throw new Error("later", { cause: new Error("the bank is shut") });
    job.enqueue("next", at, { delay: "1m" });
    return at;
  };
  const first = await testHandler(handler, { payload: null });
  assert.deepEqual([first.outcome, first.retry, first.progress], ["failed", true, [50]]);
  assert.match(first.error, /later.*Caused by: Error: the bank is shut/s);
  const second = await testHandler(handler, { payload: null, attempt: 2, checkpoints: first.checkpoints });
  const at = "1970-01-01T00:00:00.001Z";
  assert.deepEqual([second.result, second.enqueued], [at, [{ queue: "next", payload: at, delay: "1m" }]]);
  assert.equal((await testHandler((job) => job.snooze("PT1M30S"), { payload: null })).delayMs, 90_000);
  assert.equal(
    (await testHandler((job) => job.signal.throwIfAborted(), { stopReason: "stopping" })).outcome,
    "released",
  );
});

test("the CommonJS build's errors are the ESM build's", async () => {
  const cjs = createRequire(import.meta.url)("dibs-client");
  assert.notEqual(cjs.PermanentError, PermanentError);
  class NoSuchUser extends cjs.PermanentError {}
  assert.equal((await testHandler(() => Promise.reject(new NoSuchUser()), { payload: null })).retry, false);
  assert(!(new PermanentError() instanceof NoSuchUser));
  const queue = randomUUID();
  await dibs.enqueue(queue);
  assert.equal(
    await new cjs.Dibs()
      .worker()
      .handle(queue, () => {})
      .drain(),
    1,
  );
});
