// DBOS's side of the checkpoint rows: node dbos.js WORKFLOWS STEPS AT_ONCE
// It runs a fifth of the work to warm up, then all of it, and prints the seconds that took.
import { DBOS } from '@dbos-inc/dbos-sdk';

const [workflows, steps, atOnce] = process.argv.slice(2).map(Number);
const payload = JSON.parse(process.env.PAYLOAD);

const workflow = DBOS.registerWorkflow(
  async () => {
    for (let step = 0; step < steps; step++) {
      await DBOS.runStep(async () => payload, { name: `step-${step}` });
    }
  },
  { name: 'bench' },
);

async function run(count) {
  const began = performance.now();
  let left = count;
  const worker = async () => {
    while (left-- > 0) await workflow();
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
  return (performance.now() - began) / 1000;
}

DBOS.setConfig({
  name: 'bench',
  systemDatabaseUrl: process.env.DATABASE_URL,
  runAdminServer: false,
  enableOTLP: false,
  logLevel: 'error',
});
await DBOS.launch();
await run(Math.ceil(workflows / 5));
console.log(await run(workflows));
await DBOS.shutdown();
