// The TypeScript worker that the scenarios drive. README.md has its protocol.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Dibs, PermanentError } from "../../typescript/dist/esm/index.js";

const { queues, mode, workers = 1, limit, secret, typed, ...options } = JSON.parse(process.argv[2]);
const print = (event, fields) => process.stdout.write(`${JSON.stringify({ event, ...fields })}\n`);

const actions = {
  echo: ({ payload }) => payload.value,
  async sleep(job) {
    try {
      return await sleep(job.payload.ms, "slept", { signal: job.signal });
    } catch (error) {
      print("signal", { id: job.id, reason: job.signal.reason.reason });
      throw error;
    }
  },
  hang: () => new Promise(() => {}),
  spin({ payload }) {
    const until = performance.now() + payload.ms;
    while (performance.now() < until);
    return "spun";
  },
  throw: ({ payload }) => Promise.reject(new Error(payload.message)),
  odd() {
    throw Object.create(null);
  },
  permanent: ({ payload }) => Promise.reject(new PermanentError(payload.message)),
  nan: () => Number.NaN,
  cycle() {
    const cycle = {};
    cycle.self = cycle;
    return cycle;
  },
  big: ({ payload }) => "x".repeat(payload.bytes),
  snooze: (job) => job.snooze("1h"),
  progress: (job) => job.progress(job.payload.value),
  async steps(job) {
    const first = await job.step("first", () => {
      print("step", { id: job.id });
      return job.attempt;
    });
    if (job.attempt === 1) throw new Error("the first attempt fails after its step");
    return first;
  },
  follow(job) {
    job.enqueue(job.payload.queue, job.payload.value);
    job.post({ account: job.payload.account, token: "BTC", side: "buy", quantity: "0.1", unitPrice: "3" });
  },
  spawn: (job) => job.spawn({ name: "child", queue: job.payload.queue, payload: { do: "echo", value: 1 } }),
};

function handle(job) {
  print("start", { id: job.id, attempt: job.attempt });
  if (typed) return job.payload;
  return job.payload.once && job.attempt > 1 ? "again" : actions[job.payload.do](job);
}

function parse({ n }) {
  if (!Number.isInteger(n)) throw new TypeError("n must be an integer");
  return n;
}

async function work() {
  const worker = new Dibs().worker(options);
  for (const queue of queues) worker.handle(queue, handle, typed ? { parse } : {});
  if (mode === "push") {
    const server = createServer(worker.pushListener(secret));
    return server.listen(0, "127.0.0.1", () => print("listening", { port: server.address().port }));
  }
  print("ready");
  return mode === "drain" ? print("drained", { count: await worker.drain(limit) }) : worker.run();
}

await Promise.all(Array.from({ length: workers }, work));
