import { DibsError } from "../errors.js";
import type { Heartbeat } from "../generated/api.js";
import { isOutage } from "../wire/retrying.js";
import { type Route, WIND_DOWN_MS } from "./attempt.js";
import type { Claim } from "./claim.js";
import { type Holdings, MOST_JOBS } from "./holdings.js";
import type { Lifetime } from "./lifetime.js";
import type { Link } from "./link.js";
import { UNSTARTED } from "./outcome.js";
import type { Reporter } from "./reporter.js";
import type { Settings } from "./settings.js";

/** A job fetched ahead that has not begun by then is better off with another worker. */
const LONGEST_READY_MS = 1000;
/** How long a job that must run alone waits for the running handlers at first, and how long it then stays away. */
const ALONE_PATIENCE_MS = 30_000;
/** Handlers that never wait would otherwise run back to back, and starve timers and replies. */
const YIELD_EVERY_MS = 10;

/** Begins the ready jobs in their order, and gives back those that wait too long. */
export class Runner {
  /** How many handlers have begun. */
  attempts = 0;
  #yieldedAt = 0;
  /** Nothing begins while the runner yields, or while it confirms the jobs that are first in turn. */
  #isPaused = false;
  #alonePatienceMs = ALONE_PATIENCE_MS;

  constructor(
    private readonly routes: ReadonlyMap<string, Route>,
    private readonly settings: Settings,
    private readonly lifetime: Lifetime,
    private readonly holdings: Holdings,
    private readonly link: Link,
    private readonly reporter: Reporter,
  ) {}

  beginReady(): void {
    const { holdings } = this;
    if (this.lifetime.isStopping) {
      for (const claim of holdings.takeReady(0)) this.reporter.report(claim, UNSTARTED);
    }
    while (!this.#isPaused && holdings.first) {
      const now = performance.now();
      if (now - this.#yieldedAt > YIELD_EVERY_MS) {
        this.#yield();
        return;
      }
      const claim = holdings.giveSlot();
      if (!claim) return;
      if (claim.isTentative) void this.#confirmAndRun(claim, now);
      else void this.#run(claim, now);
    }
  }

  giveBackLate(): void {
    const { holdings, reporter } = this;
    const alone = holdings.first?.isAlone ? holdings.first : undefined;
    // A job that must run alone would be passed from one busy worker to the next, so it may wait much longer.
    for (const claim of holdings.takeReady(LONGEST_READY_MS, alone ? 1 : 0)) reporter.report(claim, UNSTARTED);
    if (alone?.attempt.stopReason) {
      holdings.takeFirst();
      reporter.report(alone, UNSTARTED);
    } else if (alone && performance.now() - alone.receivedAt > this.#alonePatienceMs) {
      // The patience grows, so that the job gets its turn even where handlers always run for longer than this.
      this.#alonePatienceMs *= 2;
      holdings.takeFirst();
      reporter.report(alone, { ...UNSTARTED, delayMs: ALONE_PATIENCE_MS });
    }
  }

  #yield(): void {
    this.#isPaused = true;
    setImmediate(() => {
      this.#isPaused = false;
      this.giveBackLate();
      this.#yieldedAt = performance.now();
      this.beginReady();
    });
  }

  /** Tells Dibs that a tentative job begins. The jobs behind it that can have a slot now share the call. */
  async #confirmAndRun(first: Claim, slotAt: number): Promise<void> {
    const { holdings, lifetime } = this;
    this.#isPaused = true;
    const claims = [first];
    for (let next = holdings.giveSlot(); next; next = claims.length < MOST_JOBS ? holdings.giveSlot() : undefined) {
      claims.push(next);
    }
    const body = JSON.stringify({ receipts: claims.map(({ attempt }) => attempt.receipt), begin: true });
    try {
      const reply = await this.link.insist<Heartbeat>("heartbeat", body, () => lifetime.isStopping);
      for (const [index, claim] of claims.entries()) claim.hear(reply.claims[index]);
    } catch (error) {
      // Either way the worker is now stopping, so the jobs are given back below.
      if (!(error instanceof DibsError && isOutage(error))) lifetime.fail(error);
    }
    for (const claim of claims) void this.#run(claim, slotAt);
    this.#isPaused = false;
    this.beginReady();
  }

  async #run(claim: Claim, slotAt: number): Promise<void> {
    const { holdings, settings } = this;
    const { attempt } = claim;
    const route = this.routes.get(attempt.queue);
    const limitMs = (route?.timeoutMs ?? Number.POSITIVE_INFINITY) + Math.max(settings.graceMs, WIND_DOWN_MS);
    if (!route || attempt.stopReason || this.lifetime.isStopping || !claim.begin(limitMs)) {
      holdings.running.delete(claim);
      this.reporter.report(claim, UNSTARTED);
      return;
    }
    this.attempts++;
    if (claim.isAlone) this.#alonePatienceMs = ALONE_PATIENCE_MS;
    const outcome = await attempt.run(route, settings.graceMs);
    claim.keepUntilReported();
    holdings.freeSlot(claim, performance.now() - slotAt);
    if (attempt.leftRunning) void this.#keepSlotUntil(attempt.leftRunning, claim);
    this.reporter.report(claim, outcome);
    this.beginReady();
  }

  /** Nothing can end a handler from outside, so one that ignores its signal goes on counting against `concurrency`. */
  async #keepSlotUntil(handlerEnded: Promise<void>, claim: Claim): Promise<void> {
    const { holdings, lifetime } = this;
    holdings.stuck.add(claim);
    if (!lifetime.isStopping && (claim.isAlone || holdings.stuck.size === this.settings.concurrency)) {
      const jobs = [...holdings.stuck].map(({ attempt }) => `job ${attempt.id} in ${attempt.queue}`).join(", ");
      lifetime.fail(new Error(`every slot is stuck in a handler that ran past its timeout and grace: ${jobs}`));
    }
    await handlerEnded;
    holdings.stuck.delete(claim);
    holdings.changed();
  }
}
