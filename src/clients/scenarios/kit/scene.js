import { randomUUID } from "node:crypto";
import { Program, PYTHONPATH } from "./programs.js";
import { FaultyProxy } from "./proxy.js";
import { call, DIBS_URL, until } from "./server.js";

/** Plays a scenario with a queue, a proxy and workers of its own. A failure shows what the workers logged. */
export async function play(scenario, commandFor, shared) {
  const queue = `scenario-${randomUUID()}`;
  const proxy = await FaultyProxy.start((path) => DIBS_URL + path);
  const workers = [];
  const scene = {
    ...shared,
    queue,
    proxy,
    start(settings, env) {
      const command = commandFor(JSON.stringify({ queues: [queue], ...settings }));
      workers.push(new Program(command, { DIBS_URL: proxy.url, PYTHONPATH, ...env }));
      return workers.at(-1);
    },
    async enqueue(payloads, options) {
      const reply = await call("enqueue-batch", { jobs: payloads.map((payload) => ({ queue, payload, ...options })) });
      return reply.jobs.map((job) => job.id);
    },
  };
  try {
    await call("set-queue", { queue, backoff: { initial: "10ms", max: "10ms" } });
    await scenario(scene);
  } catch (cause) {
    throw new Error(`${cause.message}\n${workers.map((worker) => worker.log.slice(-3000)).join("\n")}`, { cause });
  } finally {
    await Promise.all(workers.map((worker) => worker.kill()));
    proxy.close();
  }
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const echoes = (count) => times(count, (value) => ({ do: "echo", value }));
export const outcomes = (job) => job.attempts.map((attempt) => attempt.outcome);
export const lastError = (job) => job.attempts.at(-1).error;

/** Sleeps until it is asked to stop; on a later attempt it returns at once. */
export const ENDLESS = { do: "sleep", ms: 600_000, once: true };

/**
 * Starts a worker on 60 quick jobs and then 10 endless ones, and returns once an endless one runs.
 * Replies can overtake each other, so some quick ones may not have begun by then.
 */
export async function turnSlow({ enqueue, start }, settings) {
  const quick = await enqueue(echoes(60), { priority: 1 });
  const slow = await enqueue(times(10, () => ENDLESS));
  const worker = start(settings);
  await until("an endless job to start", () => worker.events("start").some(({ id }) => slow.includes(id)));
  return { worker, quick, slow };
}
