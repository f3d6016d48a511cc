// The TypeScript worker's side of ScriptClientScenarios.java: one command a line in, a number out.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Dibs } from '../../clients/typescript/dist/esm/index.js';

const [queue, concurrency] = process.argv.slice(2);
let handled = 0;
let running;
const worker = new Dibs().worker({ concurrency: Number(concurrency) }).handle(queue, () => void handled++);

const commands = {
  async drain() {
    const began = performance.now();
    return (await worker.drain()) / ((performance.now() - began) / 1000);
  },

  async reach(jobs) {
    running ??= worker.run({ signals: false });
    while (handled < jobs) await sleep(50);
    return handled;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [command, jobs] = line.split(' ');
  console.log(await commands[command](Number(jobs)));
}
process.exit(0);
