// Plays every scenario in every language. README.md says how to run it.
import { describe, test } from "node:test";
import { parseArgs } from "node:util";
import batches from "./batches.js";
import crashes from "./crashes.js";
import faults from "./faults.js";
import handlers from "./handlers.js";
import { createOwnTable } from "./kit/database.js";
import { prepareWorker } from "./kit/programs.js";
import { FaultyProxy } from "./kit/proxy.js";
import { play } from "./kit/scene.js";
import { modelRounds } from "./model/rounds.js";
import serverless from "./serverless.js";
import sharing from "./sharing.js";
import steps from "./steps.js";
import stopping from "./stopping.js";
import transactions from "./transactions.js";

const { values, positionals } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    concurrency: { type: "string", default: "10" },
    seed: { type: "string", default: "1" },
    seeds: { type: "string", default: "1" },
  },
  allowPositionals: true,
});
const languages = positionals.length > 0 ? positionals : ["java", "typescript", "python", "asyncio"];
const commands = new Map(languages.map((language) => [language, prepareWorker(language)]));
const model = modelRounds(Number(values.seed), Number(values.seeds));
const groups = [sharing, model, crashes, batches, faults, stopping, handlers, steps, transactions, serverless];
const scenarios = groups.flatMap(Object.entries).filter(([name]) => new RegExp(values.only).test(name));
if (scenarios.length === 0) throw new Error(`no scenario's name matches "${values.only}"`);

await createOwnTable();

// The server may push to only one port, so this passes each push on to the worker whose port is in its path.
const relay = await FaultyProxy.start(
  (path) => `http://127.0.0.1:${Number(path.slice(1))}`,
  Number(process.env.DIBS_PUSH_PORT),
);

await describe("a worker", { concurrency: Number(values.concurrency) }, () => {
  for (const [name, scenario] of scenarios) {
    for (const [language, commandFor] of commands)
      test(`${language}: ${name}`, () => play(scenario, commandFor, { relay }));
  }
  test.after(() => relay.close());
});
