import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { Dibs, PermanentError, testHandler } from "dibs-client";
import { behindProxy, dibs, logger } from "./kit.js";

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

test("a gateway's 429 is repeated even with no key, and its 404 is an outage once Dibs has answered", async (t) => {
  const { proxy, client } = await behindProxy(t);
  const queue = randomUUID();
  const answerOnce = (status, body = '{"message": "from the gateway"}') => {
    proxy.calls = [];
    proxy.fault = () => (proxy.calls.length === 1 ? { status, body } : undefined);
  };
  answerOnce(404);
  await assert.rejects(client.enqueue(queue, 1, { key: "k" }), { status: 404, code: "no_reply" });
  answerOnce(429);
  assert.equal((await client.enqueue(queue)).created, true);
  answerOnce(404);
  assert.equal((await client.getQueue({ queue })).counts.waiting, 1);
  answerOnce(200);
  assert.deepEqual((await client.claim({ queue: randomUUID(), executor: "e", requestId: "r" })).jobs, []);
});

test("Retry-After is whole seconds or an HTTP date", async (t) => {
  const { proxy, client } = await behindProxy(t, { retryFor: 0 });
  const read = (header) => {
    proxy.fault = () => ({ status: 503, headers: { "retry-after": header } });
    return client.tick().catch((error) => error.retryAfterMs);
  };
  assert.equal(await read("7"), 7000);
  for (const header of ["1.5", "-1", "1e3", "0x10", "soon", "2099-01-01", "Thu, 01 Jan 1998 00:00:00 GMT"]) {
    assert.equal(await read(header), 0, header);
  }
  for (const header of [
    "Fri, 01 Jan 2049 00:00:00 GMT",
    "Friday, 01-Jan-49 00:00:00 GMT",
    "Fri Jan  1 00:00:00 2049",
  ]) {
    assert(Math.abs((await read(header)) + Date.now() - Date.UTC(2049, 0)) < 60_000, header);
  }
});

test("replies may be gzipped, and a connection that has idled is not used again", async (t) => {
  const server = createServer((request, response) => {
    const reply = { accepts: request.headers["accept-encoding"], port: request.socket.remotePort };
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(JSON.stringify(reply)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const client = new Dibs({ url: `http://127.0.0.1:${server.address().port}`, retryFor: 0 });
  let now = Date.now();
  t.mock.method(Date, "now", () => now);
  const first = await client.call("echo");
  assert.equal(first.accepts, "gzip");
  assert.equal((await client.call("echo")).port, first.port);
  // The clock moves and no timer fires, as in a process that was frozen.
  now += 600_000;
  assert.notEqual((await client.call("echo")).port, first.port);
});

test("an integer beyond 2^53 is a bigint, from the enqueue to the result", async () => {
  const queue = randomUUID();
  const payload = {
    user: 9007199254740993n,
    list: [-(10n ** 40n), Number.MAX_SAFE_INTEGER, 0.1234567890123456, 1e300],
    text: 'a "quoted: 9007199254740993 \\',
    escapes: '"'.repeat(100_000),
  };
  const { id } = await dibs.enqueue(queue, payload);
  await dibs
    .worker()
    .handle(queue, (job) => job.step("echo", () => job.payload))
    .drain();
  assert.deepEqual((await dibs.getJob({ id })).result, payload);
});
