// A worker in a thread of its own, whose event loop a job can block while the test's goes on.
import { parentPort, workerData } from "node:worker_threads";
import { Dibs } from "dibs-client";

const { url, queue, options, gate } = workerData;
const worker = new Dibs({ url }).worker({ ...options, logger: { warn() {} } }).handle(queue, (job) => {
  parentPort.postMessage(job.receipt);
  if (job.payload === "block") Atomics.wait(gate, 0, 0);
});
parentPort.once("message", () => worker.stop());
await worker.run({ signals: false });
