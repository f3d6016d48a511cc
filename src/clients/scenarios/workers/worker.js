// The TypeScript worker that the scenarios drive. README.md has its protocol.
import { createServer } from "node:http";
import { act, currentJob, Dibs, print } from "./actions.js";

const { queues, mode, workers = 1, limit, secret, typed, watched, batch, ...options } = JSON.parse(process.argv[2]);

async function handle(job, dibs) {
  print("start", { id: job.id, attempt: job.attempt });
  try {
    if (typed) return job.payload;
    return job.payload.once && job.attempt > 1 ? "again" : await act(job.payload, { job, dibs });
  } finally {
    print("end", { id: job.id });
  }
}

async function handleBatch(jobs, dibs) {
  print("batch", { ids: jobs.map(({ id }) => id) });
  const results = [];
  for (const job of jobs) results.push(await handle(job, dibs).catch(job.payload.whole ? undefined : (error) => error));
  return results;
}

function around(_, next) {
  if (batch) print("around", { id: currentJob().id });
  return next();
}

function parse({ n }) {
  if (!Number.isInteger(n)) throw new TypeError("n must be an integer");
  return n;
}

function watch(worker) {
  let last;
  const look = () => {
    if (worker.state !== last) print("state", { state: worker.state });
    last = worker.state;
  };
  look();
  setInterval(look, 20).unref();
}

async function work() {
  const dibs = new Dibs();
  const worker = dibs.worker(options).use(around);
  for (const queue of queues) {
    if (batch) worker.handleBatch(queue, (jobs) => handleBatch(jobs, dibs), batch);
    else worker.handle(queue, (job) => handle(job, dibs), typed ? { parse } : {});
  }
  if (mode === "push") {
    const server = createServer(worker.pushListener(secret));
    return server.listen(0, "127.0.0.1", () => print("listening", { port: server.address().port }));
  }
  if (watched) watch(worker);
  print("ready");
  if (mode === "start") return worker.start();
  try {
    if (mode === "drain") print("drained", { count: await worker.drain(limit) });
    else await worker.run();
  } catch (error) {
    print("raised", { state: worker.state, failure: String(worker.failure) });
    throw error;
  }
}

await Promise.all(Array.from({ length: workers }, work));
