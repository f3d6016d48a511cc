import { randomUUID } from "node:crypto";
import { ENDLESS, echoes, times } from "./actions.js";
import { Program, WORKER_ENVIRONMENT } from "./programs.js";
import { FaultyProxy } from "./proxy.js";
import { call, DIBS_URL, enqueueAll, until } from "./server.js";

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
      const executor = `${queue}-${workers.length}`;
      const command = commandFor(JSON.stringify({ queues: [queue], executor, ...settings }));
      const program = new Program(command, { DIBS_URL: proxy.url, ...WORKER_ENVIRONMENT, ...env });
      workers.push(Object.assign(program, { executor }));
      return program;
    },
    enqueue: (payloads, options) => enqueueAll(payloads.map((payload) => ({ queue, payload, ...options }))),
  };
  try {
    await call("set-queue", { queue, backoff: { initial: "10ms", max: "10ms" } });
    await scenario(scene);
  } catch (cause) {
    const logs = workers.slice(-3).map((worker) => worker.log.replace(/^\s+at .*\n/gm, "").slice(-1500));
    throw new Error([cause.stack, ...logs].join("\n--- a worker's log ends:\n"));
  } finally {
    await Promise.all(workers.map((worker) => worker.kill()));
    proxy.close();
  }
}

export const outcomes = (job) => job.attempts.map((attempt) => attempt.outcome);
export const lastError = (job) => job.attempts.at(-1).error;

/**
 * Starts a worker on 60 quick jobs and then 10 endless ones, and returns once an endless one runs.
 * Replies can overtake each other, so some quick ones may not have begun by then.
 */
export async function turnSlow({ enqueue, start }, settings, slowOptions) {
  const quick = await enqueue(echoes(60), { priority: 1 });
  const slow = await enqueue(
    times(10, () => ENDLESS),
    slowOptions,
  );
  const worker = start(settings);
  await until("an endless job to start", () => worker.events("start").some(({ id }) => slow.includes(id)));
  return { worker, quick, slow };
}

/** The most jobs whose handlers ran at once. Each counts from its `start` until one of the events in `endings`. */
export function mostAtOnce(events, endings = ["end"]) {
  const running = new Set();
  let most = 0;
  for (const { event, id } of events.toSorted((first, second) => first.at - second.at)) {
    if (event === "start") running.add(id);
    if (endings.includes(event)) running.delete(id);
    most = Math.max(most, running.size);
  }
  return most;
}
