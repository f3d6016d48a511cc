import { DibsError } from "../errors.js";
import { isPassing } from "../wire/calls.js";
import type { Attempt, Claimed } from "./attempt.js";
import { MOST_JOBS, NO_ROOM } from "./holdings.js";
import { fieldsOf, ifRefused, type Outcome } from "./outcome.js";
import type { WorkLoop } from "./work-loop.js";

const BATCHES_AT_ONCE = 2;
const SINGLES_AT_ONCE = 16;
const BATCH_BYTES = 4 * 1024 * 1024;
const UNSPLIT_JOBS = 100;
const LINGER_MS = 5;
/** A call that the server fails at this often is taken to be at fault itself. */
const MOST_FAULTS = 5;

interface Report {
  job: Attempt;
  outcome: Outcome;
  fields: string;
}

/** Tells the server how jobs ended. Completions go in batches, each with the next claim. */
export class Reporter {
  readonly #batchable: Report[] = [];
  readonly #singles: (() => Promise<void>)[] = [];
  #batchSenders = 0;
  #singleSenders = 0;
  /** Once one call has run out of time at a stop, the rest do not each wait for a reply. */
  #gaveUp: DibsError | undefined;

  constructor(private readonly loop: WorkLoop) {}

  report(job: Attempt, outcome: Outcome): void {
    const report = { job, outcome, fields: fieldsOf(job.receipt, outcome) };
    if (outcome.kind !== "complete") {
      this.#sendSingly(() => this.#sendAlone(report));
    } else if (outcome.effects) {
      this.#sendSingly(() => this.#completeAndClaim([report]));
    } else {
      this.#batchable.push(report);
      if (this.#batchSenders < BATCHES_AT_ONCE) void this.#sendBatches();
    }
  }

  async #sendBatches(): Promise<void> {
    this.#batchSenders++;
    while (this.#batchable.length > 0) {
      await new Promise(setImmediate);
      // While the handlers have work in hand, a moment's wait costs nothing and fills the batch.
      for (let waited = 0; waited < LINGER_MS && this.loop.holdings.hasReady; waited++) {
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
      const batch = this.#takeBatch();
      if (batch.length > 0) await this.#completeAndClaim(batch);
    }
    this.#batchSenders--;
  }

  #takeBatch(): Report[] {
    // A large holding goes in two halves, so that the server works on one while the handlers work on the other.
    const most = Math.min(MOST_JOBS, Math.max(UNSPLIT_JOBS, Math.ceil(this.loop.holdings.held.size / BATCHES_AT_ONCE)));
    let count = 0;
    let bytes = 0;
    for (const { fields } of this.#batchable) {
      bytes += 3 * fields.length;
      if (count === most || (count > 0 && bytes > BATCH_BYTES)) break;
      count++;
    }
    return this.#batchable.splice(0, count);
  }

  async #sendSingly(send: () => Promise<void>): Promise<void> {
    this.#singles.push(send);
    if (this.#singleSenders === SINGLES_AT_ONCE) return;
    this.#singleSenders++;
    for (let next = this.#singles.shift(); next; next = this.#singles.shift()) await next();
    this.#singleSenders--;
  }

  async #completeAndClaim(batch: Report[]): Promise<void> {
    const { loop } = this;
    const room = loop.holdings.reserve(loop.isStopping ? 0 : loop.holdings.room + batch.length, batch.length);
    const queue = room.jobs > 0 ? loop.rotation.forCompletion() : undefined;
    const next = queue === undefined ? "" : `,"next":${JSON.stringify(loop.claimRequest([queue], room.jobs))}`;
    const jobs = batch.map(({ fields }) => fields).join("},{");
    try {
      const reply = await (batch.length === 1
        ? this.#send("complete", `{${jobs}${next}}`, true)
        : this.#send("complete-batch", `{"jobs":[{${jobs}}]${next}}`, true));
      const claimed = reply.next ?? [];
      batch.forEach(({ job }, index) => {
        if (reply.jobs?.[index]?.code) this.#lost(job);
      });
      if (queue !== undefined && claimed.length === 0) loop.rotation.foundEmpty(queue);
      if (queue !== undefined && claimed.length < room.jobs) loop.holdings.cameShort(claimed.length);
      loop.settle(
        room,
        batch.map(({ job }) => job),
        claimed,
      );
    } catch {
      // One job can sink a call, so each gets its own, and its own answer.
      loop.holdings.cameShort(0);
      loop.settle(room, [], []);
      for (const report of batch) this.#sendSingly(() => this.#sendAlone(report));
    }
  }

  async #sendAlone({ job, outcome }: Report): Promise<void> {
    try {
      await this.#end(job, outcome);
    } catch (error) {
      this.loop.warn(job, "could not be reported, so it will run again after its lease");
      this.loop.fail(error);
    }
    this.loop.settle(NO_ROOM, [job], []);
  }

  async #end(job: Attempt, outcome: Outcome): Promise<void> {
    if (outcome.kind === "lost") return this.#lost(job);
    if (outcome.kind === "fail") this.loop.warn(job, `failed: ${outcome.error}`);
    const instead = ifRefused(outcome);
    try {
      await this.#send(outcome.kind, `{${fieldsOf(job.receipt, outcome)}}`, instead !== undefined);
    } catch (error) {
      if (!(error instanceof DibsError)) throw error;
      // A repeated release finds its claim gone, which is what it asked for.
      if (error.code === "claim_lost") return outcome.kind === "release" ? undefined : this.#lost(job);
      if (!instead || error.status === 401 || isPassing(error)) throw error;
      await this.#end(job, instead(error.detail));
    }
  }

  #lost(job: Attempt): void {
    this.loop.warn(job, "lost its claim, so this attempt's outcome was dropped");
  }

  /** Outlasts any outage while the worker runs. With another way open, it minds faults too. */
  async #send(name: string, body: string, hasAnotherWay: boolean) {
    if (this.#gaveUp) throw this.#gaveUp;
    let faults = 0;
    return this.loop.insist<{ jobs?: { code?: string }[]; next?: Claimed[] }>(name, body, (error) => {
      if (this.loop.isOutOfTime) this.#gaveUp = error;
      // A batch may be too much for the statement timeout where its jobs are not.
      const isFault = error.code === "internal" || (error.code === "timeout" && name === "complete-batch");
      return this.loop.isOutOfTime || (hasAnotherWay && isFault && ++faults >= MOST_FAULTS);
    });
  }
}
