// How a worker spreads its calls, and shares work.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { ENDLESS, echoes, times } from "./kit/actions.js";
import { turnSlow } from "./kit/scene.js";
import { call, completed, jobIn, until } from "./kit/server.js";

export default {
  async "makes one call in 20 seconds when idle on 50 queues"({ queue, enqueue, start, proxy }) {
    const worker = start({ queues: [...times(49, (index) => `${queue}-${index}`), queue], concurrency: 8 });
    await until("the first claim", () => proxy.calls.length > 0);
    await sleep(20_000);
    assert.equal(proxy.calls.length, 1);
    await jobIn("completed", (await enqueue(echoes(1)))[0]);
    await worker.terminate();
  },

  async "runs twenty slow jobs at once as one of ten with two slots"({ enqueue, start }) {
    await enqueue(times(20, () => ENDLESS));
    const started = await start({ workers: 10, concurrency: 2 }).saw("start", 20);
    assert.equal(new Set(started.map(({ id }) => id)).size, 20);
  },

  async "completes in batches, and runs each job once"({ queue, enqueue, start, proxy }) {
    await enqueue(echoes(1000));
    const worker = start({ concurrency: 4 });
    await completed(queue, 1000);
    assert.equal((await worker.saw("start", 1000)).length, 1000);
    assert(proxy.calls.length < 250, `it made ${proxy.calls.length} calls`);
  },

  async "fetches nothing ahead with a prefetch of 0"({ queue, enqueue, start, proxy }) {
    await enqueue(echoes(20));
    start({ concurrency: 2, prefetch: 0 });
    await completed(queue, 20);
    const limits = proxy.calls.map(({ request }) => (request.next ?? request).limit ?? 0);
    assert.equal(Math.max(...limits), 2);
  },

  async "gives back prefetched jobs when the work turns slow"({ queue, enqueue, start, proxy }) {
    await turnSlow({ enqueue, start });
    await until("a release", () => proxy.named(/^release/).length > 0);
    await until("one running job", async () => (await call("get-queue", { queue })).counts.running === 1);
  },

  async "keeps the place of the jobs that it gives back"({ queue, enqueue, start, proxy }) {
    const ids = await enqueue(echoes(300).with(60, ENDLESS));
    const worker = start({ prefetch: 20 });
    await until("the slow job", () => worker.events("start").some(({ id }) => id === ids[60]));
    await until("a release", () => proxy.named(/^release/).some(({ status }) => status === 200));
    await call("cancel-job", { id: ids[60] });
    await completed(queue, 299);
    const delays = (await worker.saw("start", 300)).map(({ id }, place) => place - ids.indexOf(id));
    // Batches of 20 can overtake each other. A job that went to the back would be some 200 places late.
    assert(Math.max(...delays) <= 100, `a job began ${Math.max(...delays)} places late`);
  },

  async "counts each job once against a rate limit when the work turns slow"({ queue, enqueue, start }) {
    await call("set-queue", { queue, rateLimit: { count: 60, per: "1h" } });
    await enqueue(echoes(60).with(40, { do: "sleep", ms: 2000 }));
    start();
    await completed(queue, 60);
  },

  async "starves no queue"({ queue, enqueue, start }) {
    await enqueue(times(1000, () => ({ do: "sleep", ms: 100 })));
    const worker = start({ queues: [queue, `${queue}-quiet`] });
    await worker.saw("start", 3);
    await jobIn("completed", (await enqueue(echoes(1), { queue: `${queue}-quiet` }))[0]);
    assert((await call("get-queue", { queue })).counts.waiting > 0);
  },
};
