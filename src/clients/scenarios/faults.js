// What goes wrong between a worker and the server.
import assert from "node:assert/strict";
import { all, ENDLESS, echoes, effects, STEPS } from "./kit/actions.js";
import { outcomes } from "./kit/scene.js";
import { assertEffects, call, completed, jobIn, jobsOf, until } from "./kit/server.js";

/** Loses a call's first try before the commit, and its second after. */
function loseTwoTries() {
  const tries = new Map();
  return ({ name, request }) => {
    const same = name + JSON.stringify(request);
    tries.set(same, (tries.get(same) ?? 0) + 1);
    return ["lose request", "lose reply"][tries.get(same) - 1];
  };
}

const stateIs = (worker, state) => until(`the state ${state}`, () => worker.events("state").at(-1)?.state === state);

export default {
  async "has each effect once when requests and replies are lost"({ queue, enqueue, start, proxy }) {
    const ids = await enqueue([effects(queue, "A"), STEPS, ...echoes(20)]);
    proxy.fault = loseTwoTries();
    // Under this lease, a job whose claim's reply was lost for good would not come back in time.
    const worker = start({ concurrency: 6, lease: "600s" });
    for (const id of ids) {
      assert.deepEqual(outcomes(await jobIn("completed", id)), id === ids[1] ? ["failed", "completed"] : ["completed"]);
    }
    assert.equal(worker.events("start").length, ids.length + 1);
    assert.equal(worker.events("step").length, 1);
    await assertEffects(queue, ["A"]);
  },

  async "goes on after the server was away for longer than a lease"({ enqueue, start, proxy }) {
    const [id] = await enqueue([ENDLESS]);
    const worker = start({ lease: "3s", concurrency: 2 });
    await worker.saw("start");
    proxy.goAway();
    const before = proxy.calls.length;
    const awayAt = performance.now();
    await jobIn("waiting", id);
    const perSecond = (proxy.calls.length - before) / ((performance.now() - awayAt) / 1000);
    assert(perSecond < 10, `it made ${perSecond} calls a second`);
    proxy.fault = () => undefined;
    assert.equal((await worker.saw("signal"))[0].reason, "claim_lost");
    const job = await jobIn("completed", id);
    assert.deepEqual([job.result, outcomes(job)], ["again", ["timed_out", "completed"]]);
    assert.match(worker.log, /will keep trying/);
  },

  async "honours Retry-After, and takes a gateway's error for an outage"({ enqueue, start, proxy }) {
    const [id] = await enqueue(echoes(1));
    const overloaded = JSON.stringify({ status: 503, code: "overloaded", detail: "too many calls" });
    const refusals = [
      { status: 503, headers: { "retry-after": "1" }, body: overloaded },
      { status: 502, body: "<h1>Bad Gateway</h1>" },
    ];
    proxy.fault = ({ name }) => refusals[proxy.calls.filter((other) => other.name === name).length - 1];
    start();
    assert.deepEqual(outcomes(await jobIn("completed", id)), ["completed"]);
    for (const [first, second] of [proxy.named(/^claim$/), proxy.named(/^complete/)]) {
      assert(second.at - first.at >= 990, `${first.name} came back after ${second.at - first.at} ms`);
    }
  },

  async "stops and says so when its key is wrong"({ start, proxy }) {
    const worker = start({ concurrency: 4 }, { DIBS_API_KEY: "not-the-key-0123456789" });
    assert.equal(await worker.exitCode(), 1);
    assert.match(worker.log, /unauthenticated/);
    assert.doesNotMatch(worker.log, /not-the-key/);
    assert.equal(proxy.calls.length, 1);
    assert.equal(worker.events("raised")[0].state, "failed");
    assert.match(worker.events("raised")[0].failure, /unauthenticated/);
  },

  async "is away while its key does not work after start(), and then goes on"({ enqueue, start, proxy }) {
    const worker = start({ mode: "start", watched: true });
    await jobIn("completed", (await enqueue(echoes(1)))[0]);
    const body = JSON.stringify({ status: 401, code: "unauthenticated", detail: "the key is not known" });
    proxy.fault = () => ({ status: 401, headers: { "content-type": "application/problem+json" }, body });
    const ids = await enqueue(echoes(3));
    await stateIs(worker, "away");
    proxy.fault = () => undefined;
    for (const id of ids) assert.deepEqual(outcomes(await jobIn("completed", id)), ["completed"]);
    await stateIs(worker, "running");
    assert.equal(worker.events("state")[0].state, "new");
  },

  async "keeps a result while a proxy answers 404"({ enqueue, start, proxy }) {
    const [id] = await enqueue([all({ do: "sleep", ms: 100 })]);
    proxy.fault = () => (proxy.calls.length > 1 ? { status: 404, body: "404 page not found\n" } : undefined);
    const worker = start({ watched: true, lease: "600s" });
    await until("three tries to complete", () => proxy.named(/^complete/).length >= 3);
    await stateIs(worker, "away");
    proxy.fault = () => undefined;
    const job = await jobIn("completed", id);
    assert.deepEqual([job.result, outcomes(job)], [["slept"], ["completed"]]);
    await jobIn("completed", (await enqueue(echoes(1)))[0]);
    assert.equal((await worker.saw("start", 2)).length, 2);
  },

  async "repeats a keyless enqueue that a gateway answers with 429"({ queue, enqueue, start, proxy }) {
    const [id] = await enqueue([{ do: "send", queue: `${queue}-next` }]);
    const throttled = {
      status: 429,
      headers: { "content-type": "application/json" },
      body: '{"Message": "Slow down"}',
    };
    proxy.fault = ({ name }) => (/^enqueue/.test(name) && proxy.named(/^enqueue/).length === 1 ? throttled : undefined);
    start();
    assert.deepEqual(outcomes(await jobIn("completed", id)), ["completed"]);
    assert.equal(proxy.named(/^enqueue/).length, 2);
    assert.equal((await jobsOf(`${queue}-next`)).length, 1);
  },

  async "asks for gzip, and outlasts a gateway's 413 on a claim"({ enqueue, start, proxy }) {
    const worker = start();
    await jobIn("completed", (await enqueue(echoes(1)))[0]);
    const refused = [];
    proxy.fault = (call) => call.name === "claim" && refused.push(call) <= 2 && { status: 413, body: "Too large" };
    await enqueue(echoes(1));
    await until("a claim after the refusals", () => refused.length > 2 || worker.hasEnded);
    assert(!worker.hasEnded);
    const value = "compressible ".repeat(50_000);
    assert.equal((await jobIn("completed", (await enqueue([{ do: "echo", value }]))[0])).result, value);
    for (const { headers } of proxy.named(/^claim$/)) assert.match(headers["accept-encoding"], /gzip/);
  },

  async "tells a handler that its claim is lost, and reports nothing"({ queue, enqueue, start, proxy }) {
    const [id] = await enqueue([ENDLESS]);
    const worker = start();
    await worker.saw("start");
    const { receipt } = JSON.parse(proxy.named(/^claim$/)[0].reply).jobs[0];
    await call("complete", { receipt, result: "by another" });
    assert.equal((await worker.saw("signal"))[0].reason, "claim_lost");
    await enqueue(echoes(1));
    await completed(queue, 2);
    assert.equal((await jobIn("completed", id)).result, "by another");
    assert.deepEqual(proxy.named(/^(fail|release)/), []);
  },

  async "keeps its leases while a handler hogs the CPU"({ enqueue, start, proxy }) {
    const [hog] = await enqueue([{ do: "spin", ms: 4500 }]);
    const worker = start({ lease: "3s", concurrency: 2 });
    await worker.saw("start");
    // This one is claimed while the handler spins, if the claim for the other slot had gone out by then.
    const [other] = await enqueue(echoes(1));
    for (const id of [hog, other]) assert.deepEqual(outcomes(await jobIn("completed", id)), ["completed"]);
    assert(proxy.named(/^heartbeat$/).length >= 2);
  },
};
