import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { DibsError } from "../errors.js";
import { isOutage, retrying } from "../wire/retrying.js";
import { REPLY_TIMEOUT_MS } from "../wire/server.js";
import type { Claimed } from "./attempt.js";
import { CELL, Claim, newCells } from "./claim.js";
import { type Holdings, NO_ROOM, type Room } from "./holdings.js";
import { LAST_CALLS_MS, type Lifetime } from "./lifetime.js";
import type { Link } from "./link.js";
import { Rotation } from "./rotation.js";
import type { Settings } from "./settings.js";

/** The longest that the server allows, so that an idle worker costs next to nothing. */
const WAIT_MS = 25_000;
/** In an outage a claim waits only briefly, since its answer is how the worker learns that Dibs is back. */
const WAIT_WHEN_AWAY_MS = 500;
const PAUSE_WHEN_EMPTY_MS = 250;
/**
 * How long a claim is given to reach the server. A stop ends a waiting claim by repeating it, and the repeat must not
 * arrive first.
 */
const ARRIVAL_MS = 500;

interface Reply {
  jobs: Claimed[];
  /** Jobs are due, but something holds them back for now, such as a rate limit. */
  heldBack?: boolean;
}

/** A claim that rides on a completion. */
export interface NextClaim {
  /** The request's `next` field with a comma in front, or nothing if there is no room. */
  field: string;
  cells: Int32Array | undefined;
  /** Call it once, when the call has ended. */
  settle(reported: Claim[], claimed: Claimed[]): void;
}

/**
 * Gets jobs. A busy worker gets them in the replies to its completions. For slots that stay free this makes a plain
 * claim, which is a call of its own and may wait at the server for a job.
 */
export class Claimer {
  readonly #rotation: Rotation;
  readonly #cutOff = new AbortController();
  #askedAt = 0;
  #stopsAt = Infinity;

  constructor(
    queues: Iterable<string>,
    private readonly settings: Settings,
    private readonly lifetime: Lifetime,
    private readonly holdings: Holdings,
    private readonly link: Link,
  ) {
    this.#rotation = new Rotation(queues);
  }

  /** Makes plain claims until the worker stops or, if it drains, until no job is due. */
  async run(drains: boolean, limitMs = Infinity): Promise<void> {
    const { holdings, lifetime } = this;
    this.#stopsAt = performance.now() + limitMs;
    while (!lifetime.isStopping) {
      if (holdings.freeSlots <= 0) {
        await holdings.nextChange();
        continue;
      }
      // Jobs that end in their handlers' own transactions send no completion, so a plain claim must fetch ahead too.
      // Such a claim does not wait at the server, since the jobs that come after a lull may be much slower.
      const room = holdings.reserve(holdings.roomAfter(0));
      const waits = !drains && room.ahead === 0;
      const cells = newCells(room.jobs);
      let reply: Reply = { jobs: [] };
      try {
        reply = await this.#claim(this.#request(this.#rotation.startPlainClaim(), room), cells, waits);
      } finally {
        this.#rotation.endPlainClaim(reply.jobs[0]?.queue);
        if (reply.jobs.length < room.jobs) holdings.cameShort(reply.jobs.length);
        holdings.settle(room, [], this.#hold(reply.jobs, cells));
      }
      if (reply.jobs.length > 0 || lifetime.isStopping) continue;
      // A job that ended during the claim may have made more work, so only a claim with nothing held shows there is none.
      if (drains && room.wasIdle && !reply.heldBack) return;
      // The next claim follows at once, so that a new job is seen without delay. But if this one came back early, there
      // is a pause first, or the loop would spin.
      const wasCutShort = waits && performance.now() - this.#askedAt < WAIT_MS / 2;
      if (drains ? reply.heldBack || !holdings.isIdle : wasCutShort) await holdings.nextChange(PAUSE_WHEN_EMPTY_MS);
    }
  }

  /** Claims for the batch that begins with this job, until it is full, or no job is due and its wait is over. */
  async fill(first: Claim, waitMs: number): Promise<void> {
    const { holdings, lifetime } = this;
    // A batch that waited until the limit would be given back, and so never run.
    const deadline = performance.now() + Math.min(waitMs, (this.#stopsAt - performance.now()) / 2);
    while (holdings.missingFrom(first) > 0 && !lifetime.isStopping && !holdings.isTakenByOne) {
      const room = { ...NO_ROOM, jobs: holdings.missingFrom(first) };
      const cells = newCells(room.jobs);
      // It does not wait at the server, since the worker's other claims may fill the batch meanwhile.
      const { jobs } = await this.#claim(this.#request([first.attempt.queue], room), cells, false);
      holdings.settle(NO_ROOM, [], this.#hold(jobs, cells));
      const leftMs = deadline - performance.now();
      if (jobs.length > 0) continue;
      if (leftMs <= 0) return;
      await sleep(Math.min(leftMs, PAUSE_WHEN_EMPTY_MS));
    }
  }

  /** Cuts off the plain claim that is under way. */
  stop(): void {
    this.lifetime.after(this.#untilArrival(), () => this.#cutOff.abort());
  }

  /** Reserves room for the claim that rides on a call which completes these jobs. */
  alongWith(claims: Claim[]): NextClaim {
    const { holdings } = this;
    const completing = claims.filter((claim) => !holdings.riders.has(claim)).length;
    const wanted = this.lifetime.isStopping ? 0 : holdings.roomAfter(completing);
    const queue = wanted > 0 ? this.#rotation.forCompletion() : undefined;
    const room = holdings.reserve(wanted, completing);
    if (queue === undefined) {
      return { field: "", cells: undefined, settle: (reported) => holdings.settle(room, reported, []) };
    }
    const cells = newCells(room.jobs);
    const settle = (reported: Claim[], claimed: Claimed[]) => {
      if (claimed.length === 0) this.#rotation.foundEmpty(queue);
      if (claimed.length < room.jobs) holdings.cameShort(claimed.length);
      holdings.settle(room, reported, this.#hold(claimed, cells));
    };
    return { field: `,"next":${JSON.stringify(this.#request([queue], room))}`, cells, settle };
  }

  /** With a request id, repeating a claim whose reply was lost returns the same jobs. */
  #request(queues: string[], { jobs: limit, ahead }: Room) {
    const { executor, maxHeld, leaseMs } = this.settings;
    const from = queues.length === 1 ? { queue: queues[0] } : { queues };
    return { ...from, executor, limit, ahead, maxHeld, lease: `${leaseMs}ms`, requestId: randomUUID() };
  }

  #hold(jobs: Claimed[], cells: Int32Array): Claim[] {
    const now = performance.now();
    cells.fill(CELL.gone, jobs.length);
    return jobs.map((job, index) => new Claim(job, this.link.send, this.settings.leaseMs, now, cells, index));
  }

  async #claim(request: { limit: number }, cells: Int32Array, waits: boolean): Promise<Reply> {
    const { link, lifetime } = this;
    const { signal } = this.#cutOff;
    const ask = () => {
      this.#askedAt = performance.now();
      const waitMs = waits ? (link.isAway ? WAIT_WHEN_AWAY_MS : WAIT_MS) : 0;
      const body = JSON.stringify(waits ? { ...request, wait: `${waitMs}ms` } : request);
      return link.send<Reply>("claim", body, { timeoutMs: REPLY_TIMEOUT_MS + waitMs, signal, cells });
    };
    try {
      return await retrying(ask, (error) => isOutage(error) && !lifetime.isStopping, signal);
    } catch (error) {
      if (!(error instanceof DibsError)) throw error;
      if (error.code === "too_large") return this.#afterTooLarge(error);
      if (!(lifetime.isStopping && isOutage(error))) throw error;
      return error.outcomeUnknown ? this.#endClaim(request, cells) : { jobs: [] };
    }
  }

  /** One job that cannot be delivered must not end the worker, which has other jobs and queues to serve. */
  async #afterTooLarge(error: DibsError): Promise<Reply> {
    this.settings.warn(`a claim's reply could not be delivered: ${error.message}`);
    await sleep(1000);
    return { jobs: [], heldBack: true };
  }

  /**
   * A claim that was cut off may have got jobs, or may still wait behind a gateway that passes no disconnect on. A
   * repeat of its request id ends the wait, and fetches any such jobs so that they can be given back. Each would
   * otherwise lose an attempt, so a Dibs that is only slow or busy gets the whole grace to answer.
   */
  async #endClaim(request: { limit: number }, cells: Int32Array): Promise<Reply> {
    await sleep(this.#untilArrival());
    const began = performance.now();
    const patienceMs = Math.max(LAST_CALLS_MS, this.settings.graceMs);
    const body = JSON.stringify({ ...request, ahead: request.limit });
    const timeoutMs = Math.min(patienceMs, REPLY_TIMEOUT_MS);
    const again = (error: DibsError) =>
      isOutage(error) &&
      performance.now() + error.retryAfterMs < began + (error.code === "overloaded" ? patienceMs : LAST_CALLS_MS);
    const ask = () => this.link.send<Reply>("claim", body, { timeoutMs, cells });
    return retrying(ask, again).catch(() => ({ jobs: [] }));
  }

  #untilArrival(): number {
    return Math.max(0, this.#askedAt + ARRIVAL_MS - performance.now());
  }
}
