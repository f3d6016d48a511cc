// Steps, effects and values. These need no server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { PermanentError, testHandler } from "dibs-client";

const run = (handler, job) => testHandler(handler, { payload: null, ...job });
const queuesOf = ({ enqueued }) => enqueued.map(({ queue }) => queue);
const refuse = () => Promise.reject(new Error("no"));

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

test("a name that is used again is another step, once the first has a value", async () => {
  const sent = [];
  const handler = async (job) => {
    if (job.attempt === 1) await job.step("send", refuse).catch(() => {});
    const values = [];
    for (const to of ["a", "b", "c"]) {
      const inner = async () => (await job.step("send", () => sent.push(to))) + (await job.step("send", () => 10));
      values.push(await job.step("send", inner));
      if (job.attempt === 1 && to === "b") throw new Error("later");
    }
    return [...values, await job.step("send#2", () => "its own")];
  };
  const { checkpoints } = await run(handler);
  assert.deepEqual(checkpoints, {
    ...{ "send/send": 1, "send/send#2": 10, send: 11 },
    ...{ "send#2/send": 2, "send#2/send#2": 10, "send#2": 12 },
  });
  assert.deepEqual((await run(handler, { attempt: 2, checkpoints })).result, [11, 12, 13, "its own"]);
  assert.deepEqual(sent, ["a", "b", "c"]);
});

test("a step that threw and is called again replays the steps inside it", async () => {
  let runs = 0;
  const { result } = await run(async (job) => {
    const outer = (fails) =>
      job.step("outer", async () => {
        const list = await job.step("inner", () => [++runs]);
        list.push("changed");
        return fails ? refuse() : list;
      });
    return outer(true).catch(() => outer(false));
  });
  assert.deepEqual(result, [1, "changed"]);
});

test("calls of one name that overlap are refused, on a replay too", async () => {
  const handler = (job) => Promise.all([job.step("a", () => 1), job.step("a", () => 2)]);
  for (const checkpoints of [{}, { a: 1 }]) assert.match((await run(handler, { checkpoints })).error, /"a" overlap/);
});

test("a name with a slash is not taken for an inner step", async () => {
  const clash = await run(async (job) => {
    await job.step("a", () => job.step("b", () => 1));
    return job.step("a/b", () => 2);
  });
  assert.deepEqual([clash.error, clash.retry], ['two steps have the name "a/b"', false]);
});

test("an effect goes with its own step, and is dropped if that throws", async () => {
  const handler = async (job) => {
    const enqueueLater = (queue, then) => async () => {
      await nextTurn();
      job.enqueue(queue);
      await nextTurn();
      return then?.();
    };
    const steps = [job.step("kept", enqueueLater("kept")), job.step("dropped", enqueueLater("dropped", refuse))];
    job.enqueue("outside");
    await Promise.allSettled(steps);
    if (job.attempt === 1) throw new Error("later");
  };
  const first = await run(handler);
  assert.deepEqual(queuesOf(first), []);
  assert.deepEqual(queuesOf(await run(handler, { attempt: 2, checkpoints: first.checkpoints })), ["kept", "outside"]);
});

test("a value that JSON would spoil fails the job for good, even if the handler catches the error", async () => {
  class Money {
    #cents = 5;
    get cents() {
      return this.#cents;
    }
  }
  const cycle = {};
  cycle.self = cycle;
  const errors = [new Error("x"), Object.assign(new TypeError("x"), { code: 1 })];
  const builtIns = [new Map(), new Set(), new WeakMap(), /x/, new Response(), new ArrayBuffer(1), Promise.resolve()];
  for (const value of [...errors, ...builtIns, new Date("never"), new Money(), [() => {}], Number.NaN, cycle]) {
    const returned = await run(() => ({ value }));
    assert.match(returned.error, /^the result could not be stored: ./);
    const stepped = await run((job) => job.step("x", () => ({ value })).catch(() => "caught"));
    assert.match(stepped.error, /^the value of step "x" could not be stored: ./);
    assert.deepEqual([returned.retry, stepped.retry], [false, false]);
  }
  const fine = { empty: new (class {})(), url: new URL("http://a/"), none: undefined, list: [undefined], small: 7n };
  assert.deepEqual((await run(() => fine)).result, { empty: {}, url: "http://a/", list: [null], small: 7 });
});

test("PermanentError takes noEffect", async () => {
  const thrown = new PermanentError("declined", { noEffect: true, cause: new Error("no funds") });
  const { retry, noEffect, error } = await run(() => Promise.reject(thrown));
  assert.deepEqual([retry, noEffect], [false, true]);
  assert.match(error, /declined.*no funds/s);
  assert.equal((await run(() => Promise.reject(new PermanentError("x")))).noEffect, undefined);
});

test("middleware that calls the handler again replays its steps, and makes each effect once", async () => {
  let [calls, charges] = [0, 0];
  const handler = async (job) => {
    await job.step("charge", () => job.enqueue(`charge ${++charges}`));
    job.enqueue(`call ${++calls}`);
    if (calls < 3) throw new Error("later");
  };
  const again = (job, next) => next().catch(() => job.enqueue("alert") ?? again(job, next));
  assert.deepEqual(queuesOf(await run(handler, { middleware: [again] })), ["charge 1", "alert", "alert", "call 3"]);
  const both = (_, next) => Promise.all([next(), next()]);
  assert.match((await run(() => nextTurn(), { middleware: [both] })).error, /next overlap/);
});

test("no step begins in a catch around a sleep", async () => {
  const slept = await run((job) => job.sleepFor("day", "24h").catch(() => job.step("refund", () => 1)));
  assert.deepEqual([slept.outcome, Object.keys(slept.checkpoints)], ["released", ["day"]]);
});

test("a step beside a sleep or a failure stores its value, and the next one does not begin", async () => {
  for (const end of [(job) => job.sleepFor("day", "24h"), refuse]) {
    const { checkpoints } = await run((job) => {
      const charge = job.step("charge", () => nextTurn().then(() => job.step("inner", () => 1)));
      return Promise.all([end(job), charge.then(() => job.step("ship", () => 2))]);
    });
    assert.deepEqual([checkpoints.charge, checkpoints.ship], [1, undefined]);
  }
});

test("an effect that outlives its step is refused", async () => {
  const { enqueued, result } = await run(async (job) => {
    let late;
    const body = () => {
      late = nextTurn().then(() => job.enqueue("late"));
      return refuse();
    };
    return job.step("pay", body).catch(() => late.catch((error) => error.message));
  });
  assert.deepEqual([enqueued, result], [[], "job.enqueue was called after its step had ended"]);
});
