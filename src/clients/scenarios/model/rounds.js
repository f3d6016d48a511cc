// The model test: workers run random handler programs through bad weather, and what is stored is then checked.
import assert from "node:assert/strict";
import { times } from "../kit/actions.js";
import { Crew } from "../kit/crew.js";
import { writesOf } from "../kit/database.js";
import { outcomes } from "../kit/scene.js";
import { call, effectsOf, enqueueAll } from "../kit/server.js";
import { faultsOfCalmJob, faultsOfCaps, faultsOfJob, faultsOfWorkers } from "./check.js";
import { Plan } from "./plan.js";
import { Random } from "./random.js";

const JOBS_A_WAVE = 12;
const PLENTY = 100;

const DISTURBANCES = {
  stop: (worker) => worker.terminate(),
  kill: (worker) => worker.kill(),
  // As when its leases run out in an outage: its handlers go on, with receipts that no longer hold.
  reap: ({ executor }) => call("reap-executor", { executor }),
  none: () => undefined,
};

/** One spare attempt protects a job that never fails by itself, however often others crash its worker. */
const spareInCrashes = (plan, random) => (plan.failures === 0 && !plan.hasMishap ? random.pick([1, 1, 4]) : PLENTY);

/**
 * Requests and replies are lost in every weather. Each disturbance strikes a worker during a wave of jobs of its own.
 * `spare` gives the attempts that a healthy job has beyond those that its program needs.
 */
const WEATHERS = {
  stops: { isCalm: true, disturbances: ["stop", "stop", "none"], spare: () => 0 },
  crashes: {
    disturbances: ["none", "stop", "none"],
    mishaps: { deaths: 1 },
    // The jobs that linger are still running whenever the poison job beside them ends the process.
    firstEndings: ["lingers", "poison", "lingers", "lingers"],
    workers: 1,
    spare: spareInCrashes,
  },
  batches: {
    disturbances: ["none", "stop"],
    firstEndings: ["returns", "poison", "returns"],
    settings: { batch: { size: 4 } },
    workers: 1,
    spare: spareInCrashes,
  },
  "kills and hangs": {
    disturbances: ["reap", "kill", "stop"],
    mishaps: { deaths: 1, hangs: 2 },
    settings: { timeout: "2s", grace: "1s" },
    spare: () => PLENTY,
  },
};

async function playRound(scene, seed, weather) {
  const { queue, proxy } = scene;
  const random = new Random(seed);
  const network = new Random(`${seed}/network`);
  proxy.fault = () => (network.percent(15) ? network.pick(["lose request", "lose reply"]) : undefined);
  const policy = weather.isCalm ? { concurrency: random.between(3, 5), groupConcurrency: random.between(1, 2) } : {};
  await call("set-queue", { queue, ...policy });
  const concurrency = random.between(3, 5);
  const crew = new Crew(scene, { concurrency, lease: "600s", ...weather.settings }, weather.workers ?? 2);

  const plans = new Map();
  const mishaps = { ...weather.mishaps };
  for (const [wave, disturbance] of weather.disturbances.entries()) {
    const batch = times(JOBS_A_WAVE, (place) => {
      const ending = wave === 0 ? weather.firstEndings?.[place] : undefined;
      return new Plan({
        name: `J${wave * JOBS_A_WAVE + place}`,
        queue,
        random,
        mishaps,
        ending,
        isSteady: ending !== undefined,
      });
    });
    const jobs = batch.map((plan) => requestFor(plan, weather, random));
    const ids = await enqueueAll(jobs);
    for (const [place, id] of ids.entries()) plans.set(id, batch[place]);
    await disturb(crew, ids[random.between(0, JOBS_A_WAVE / 2)], disturbance, weather);
  }
  await crew.finish();
  // Whatever a handler that is still going on might do, it has no time after this.
  await Promise.all(crew.live.map((worker) => (weather.isCalm ? worker.terminate() : worker.kill())));

  const made = { ...(await effectsOf(queue)), writes: await writesOf(queue) };
  const events = crew.events();
  const jobs = [];
  const faults = [...faultsOfWorkers(crew.all, concurrency)];
  for (const [id, plan] of plans) {
    const job = await call("get-job", { id });
    jobs.push(job);
    const found = [...faultsOfJob(plan, job, made), ...(weather.isCalm ? faultsOfCalmJob(plan, job, events) : [])];
    if (found.length > 0) faults.push(describe(plan, job, found));
  }
  if (weather.isCalm) faults.push(...faultsOfCaps(policy, jobs, events));
  assert(faults.length === 0, `${faults.length} faults:\n${faults.slice(0, 5).join("\n")}`);
}

function requestFor(plan, weather, random) {
  const spare = plan.state === "completed" ? weather.spare(plan, random) : 0;
  // An ending that fails for good at once has an attempt left, which it must not use.
  const unused = plan.state === "failed" && plan.endings === 1 ? 1 : 0;
  const maxAttempts = plan.failures + plan.endings + spare + unused;
  return { queue: plan.queue, payload: plan.payload, maxAttempts, group: `g${random.between(1, 6)}` };
}

/** Strikes the worker that begins this job. */
async function disturb(crew, id, disturbance, weather) {
  const hasBegun = (worker) => worker.events("start").some((event) => event.id === id);
  const hasEnded = async () => (await call("get-job", { id })).endedAt !== null;
  await crew.until(`job ${id} to begin`, () => crew.all.some(hasBegun) || hasEnded());
  const worker = crew.live.findLast(hasBegun);
  try {
    if (worker) await DISTURBANCES[disturbance](worker);
  } catch (error) {
    // In rough weather a job may end the process in the middle of its stop.
    if (weather.isCalm || !worker.hasEnded) throw error;
  }
}

function describe(plan, job, found) {
  const program = JSON.stringify(plan.payload).replaceAll(plan.queue, "Q").replaceAll('"', "");
  const error = job.attempts.findLast(({ error }) => error)?.error.split("\n")[0];
  return `${plan.name} (job ${job.id}, ${plan.ending}): ${found.join("; ")}
    attempts: ${outcomes(job)} of ${job.maxAttempts}; last error: ${error}
    program: ${program}`;
}

/** A scenario for each weather and each of `count` seeds. A seed fixes the programs, but not their timing. */
export function modelRounds(firstSeed, count) {
  const rounds = times(count, (index) => firstSeed + index).flatMap((seed) =>
    Object.entries(WEATHERS).map(([name, weather]) => [
      `matches the model through ${name}, seed ${seed}`,
      (scene) => playRound(scene, `${seed}/${name}`, weather),
    ]),
  );
  return Object.fromEntries(rounds);
}
