import { randomUUID } from "node:crypto";
import { DibsError } from "../errors.js";
import { isOutage, REPLY_TIMEOUT_MS, replyOf, retrying, type Send } from "../wire/calls.js";
import type { Endpoint } from "../wire/http.js";
import { Attempt, type Claimed, type Route } from "./attempt.js";
import { Holdings, type Room } from "./holdings.js";
import type { News } from "./lease-program.js";
import { LeaseThread } from "./lease-thread.js";
import type { Outcome } from "./outcome.js";
import { Reporter } from "./reporter.js";
import { Rotation } from "./rotation.js";

/** The longest that the server allows, so that an idle worker costs next to nothing. */
const WAIT_MS = 25_000;
const PAUSE_WHEN_EMPTY_MS = 250;
/** By then the server has the claim, and a repeat cannot overtake it. */
const ABORT_AFTER_MS = 500;
const LAST_CALLS_MS = 3000;
/** A job fetched ahead that has not begun by then is better off with another worker. */
const LONGEST_READY_MS = 1000;
/** Handlers that never wait would otherwise run back to back, and starve timers and replies. */
const YIELD_EVERY_MS = 10;
const RELEASE: Outcome = { kind: "release" };

export interface Settings {
  concurrency: number;
  prefetch: number;
  leaseMs: number;
  graceMs: number;
  executor: string;
  maxHeld: number | undefined;
  logger: { warn(message: string): void };
}

/** One run of a worker: it claims, runs handlers, and stops in good order. */
export class WorkLoop {
  readonly holdings: Holdings;
  readonly rotation: Rotation;
  readonly #reporter = new Reporter(this);
  readonly #thread: LeaseThread;
  readonly #stopClaim = new AbortController();
  readonly #timers: NodeJS.Timeout[] = [];
  #wake: (() => void) | undefined;
  #stoppedAt: number | undefined;
  #failure: { error: unknown } | undefined;
  #askedAt = 0;
  #yieldedAt = 0;
  #isYielding = false;
  #isDown = false;
  #attempts = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly settings: Settings,
    private readonly routes: ReadonlyMap<string, Route>,
  ) {
    this.holdings = new Holdings(settings.concurrency, settings.prefetch);
    this.rotation = new Rotation(routes.keys());
    this.#thread = new LeaseThread(endpoint, settings.leaseMs, this.#hear.bind(this), this.fail.bind(this));
  }

  get isStopping(): boolean {
    return this.#stoppedAt !== undefined;
  }

  get isOutOfTime(): boolean {
    return this.#stoppedAt !== undefined && performance.now() > this.#stoppedAt + this.settings.graceMs + LAST_CALLS_MS;
  }

  /** Works until it is stopped, or drained. Returns the number of attempts, once it holds nothing. */
  async run(drain: boolean, limitMs?: number): Promise<number> {
    if (limitMs !== undefined) this.#after(limitMs, () => this.stop());
    this.#timers.push(setInterval(() => this.#releaseUnbegun(LONGEST_READY_MS), LONGEST_READY_MS / 4));
    await this.#claimUntilStopped(drain).catch((error) => {
      if (!(this.isStopping && error instanceof DibsError && isOutage(error))) this.fail(error);
    });
    this.stop();
    while (!this.holdings.isIdle) await this.#change();
    for (const timer of this.#timers) clearTimeout(timer);
    await this.#thread.close();
    if (this.#failure) throw this.#failure.error;
    return this.#attempts;
  }

  /** Ends claiming. Running jobs get the grace period, and the others are released. */
  stop(): void {
    if (this.isStopping) return;
    this.#stoppedAt = performance.now();
    this.#after(this.#askedAt + ABORT_AFTER_MS - this.#stoppedAt, () => this.#stopClaim.abort());
    this.#after(this.settings.graceMs, () => {
      for (const job of this.holdings.running) job.stop("stopping");
    });
    this.#releaseUnbegun(0);
    this.#wake?.();
  }

  /** Stops, and makes `run` throw this. */
  fail(error: unknown): void {
    this.#failure ??= { error };
    this.stop();
  }

  warn(job: Attempt, what: string): void {
    this.settings.logger.warn(`dibs: job ${job.id} in ${job.queue} ${what}`);
  }

  /** With a request id, repeating a claim whose reply was lost returns the same jobs. */
  claimRequest(queues: string[], limit: number): object {
    const { executor, maxHeld, leaseMs } = this.settings;
    const from = queues.length === 1 ? { queue: queues[0] } : { queues };
    return { ...from, executor, limit, maxHeld, lease: `${leaseMs}ms`, requestId: randomUUID() };
  }

  /** Ends a call's reservation, and starts what it claimed. */
  settle(room: Room, reported: Attempt[], claimed: Claimed[]): void {
    this.#thread.forget(reported.map((job) => job.receipt));
    this.holdings.settle(
      room,
      reported,
      claimed.map((job) => new Attempt(job, this.#send)),
    );
    if (this.isStopping) this.#releaseUnbegun(0);
    this.#startReady();
    this.#wake?.();
  }

  /** Repeats the call until the server takes or refuses it, or until it is time to give up. */
  insist<Reply>(name: string, body: string, giveUp: (error: DibsError) => boolean): Promise<Reply> {
    return retrying(
      () => this.#send<Reply>(name, body, { timeoutMs: this.isStopping ? LAST_CALLS_MS : REPLY_TIMEOUT_MS }),
      (error) => isOutage(error) && !giveUp(error),
    );
  }

  /** An outage is logged once, however many calls meet it. */
  readonly #send: Send = async <Reply>(...[name, body, options]: Parameters<Send>) => {
    try {
      const reply = replyOf<Reply>(this.endpoint.url, await this.#thread.post(name, body, options));
      if (this.#isDown) this.settings.logger.warn("dibs: the server is answering again");
      this.#isDown = false;
      return reply;
    } catch (error) {
      if (error instanceof DibsError && isOutage(error) && !this.#isDown && !options.signal?.aborted) {
        this.#isDown = true;
        this.settings.logger.warn(`dibs: will keep trying: ${error.message}`);
      }
      throw error;
    }
  };

  /** Claims for the slots that no completion has refilled, and waits at the server when idle. */
  async #claimUntilStopped(drain: boolean): Promise<void> {
    while (!this.isStopping) {
      if (this.holdings.freeSlots <= 0) {
        await this.#change();
        continue;
      }
      const room = this.holdings.reserve(this.holdings.freeSlots);
      let jobs: Claimed[] = [];
      try {
        jobs = await this.#claim(this.claimRequest(this.rotation.startPlainClaim(), room.jobs), !drain);
      } finally {
        this.rotation.endPlainClaim(jobs[0]?.queue);
        if (jobs.length === 0) this.holdings.cameShort(0);
        this.settle(room, [], jobs);
      }
      if (jobs.length > 0 || this.isStopping) continue;
      // A job that ended during the claim may have made more work, so only a claim with nothing held shows there is none.
      if (drain && room.wasIdle) return;
      // A claim that has waited is made again at once, so that no job arrives unseen.
      const hasWaited = performance.now() - this.#askedAt > WAIT_MS / 2;
      if (drain ? !this.holdings.isIdle : !hasWaited) await this.#change(PAUSE_WHEN_EMPTY_MS);
    }
  }

  async #claim(request: object, wait: boolean): Promise<Claimed[]> {
    const { signal } = this.#stopClaim;
    const body = JSON.stringify(wait ? { ...request, wait: `${WAIT_MS}ms` } : request);
    const ask = () => {
      this.#askedAt = performance.now();
      const timeoutMs = REPLY_TIMEOUT_MS + (wait ? WAIT_MS : 0);
      return this.#send<{ jobs: Claimed[] }>("claim", body, { timeoutMs, signal });
    };
    try {
      return (await retrying(ask, (error) => isOutage(error) && !this.isStopping, signal)).jobs;
    } catch (error) {
      if (!(this.isStopping && error instanceof DibsError && error.outcomeUnknown)) throw error;
      // The claim may have got jobs just as it was cut off. The same request id fetches them, to be given back.
      const last = await this.#send<{ jobs: Claimed[] }>("claim", JSON.stringify(request), {
        timeoutMs: LAST_CALLS_MS,
      });
      return last.jobs;
    }
  }

  #startReady(): void {
    while (!this.#isYielding && this.holdings.hasReady) {
      if (performance.now() - this.#yieldedAt > YIELD_EVERY_MS) {
        this.#isYielding = true;
        setImmediate(() => {
          this.#isYielding = false;
          this.#releaseUnbegun(LONGEST_READY_MS);
          this.#yieldedAt = performance.now();
          this.#startReady();
        });
        return;
      }
      const job = this.holdings.start();
      if (!job) return;
      void this.#work(job);
    }
  }

  async #work(job: Attempt): Promise<void> {
    const began = performance.now();
    const route = job.stopReason ? undefined : this.routes.get(job.queue);
    if (route) this.#attempts++;
    const outcome = await (route ? job.run(route) : RELEASE);
    this.holdings.finish(job, performance.now() - began);
    this.#reporter.report(job, outcome);
    this.#startReady();
  }

  #releaseUnbegun(ageMs: number): void {
    for (const job of this.holdings.takeUnbegun(ageMs)) this.#reporter.report(job, RELEASE);
  }

  #hear(news: News): void {
    if ("lost" in news) {
      for (const receipt of news.lost) this.holdings.held.get(receipt)?.stop("claim_lost");
      for (const receipt of news.cancelled) this.holdings.held.get(receipt)?.stop("cancelled");
      return;
    }
    try {
      replyOf(this.endpoint.url, news.refused);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Resolves at the next change in what is held, or after the time. */
  #change(withinMs?: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = withinMs && setTimeout(resolve, withinMs);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #after(delayMs: number, action: () => void): void {
    this.#timers.push(setTimeout(action, Math.min(Math.max(0, delayMs), 2 ** 31 - 1)));
  }
}
