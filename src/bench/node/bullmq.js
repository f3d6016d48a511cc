import { setTimeout } from 'node:timers/promises';
import { createPostgresBackend, Queue, Worker } from 'bullmq';

const QUEUE = 'bench';

export async function open(connectionString) {
  const connection = { connectionString, max: 10, migrate: true };
  // It deletes finished jobs and keeps few events, where Dibs keeps each job and its attempts.
  const options = { connection, defaultJobOptions: { removeOnComplete: true }, streams: { events: { maxLen: 100 } } };
  const queue = new Queue(QUEUE, options, createPostgresBackend);
  await queue.waitUntilReady();

  return {
    add: (data) => queue.add(QUEUE, data),
    addMany: (data, count) => queue.addBulk(Array.from({ length: count }, () => ({ name: QUEUE, data }))),

    // It has no batches. As for Graphile Worker, a job counts when its handler runs.
    async drain(_batch, concurrency, progress) {
      const { promise: allDone, resolve, reject } = Promise.withResolvers();
      const onJob = async () => void (progress.add(1) && resolve());
      const settings = { connection, concurrency, autorun: false, skipStalledCheck: true };
      const worker = new Worker(QUEUE, onJob, settings, createPostgresBackend).on('error', reject);
      await worker.waitUntilReady();
      progress.begin();
      worker.run().catch(reject);
      await allDone;
      while ((await queue.getActiveCount()) > 0) await setTimeout(20);
      await worker.close();
    },
  };
}
