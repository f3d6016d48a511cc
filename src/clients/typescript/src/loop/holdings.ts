import type { Attempt } from "./attempt.js";

/** The most jobs that one call may claim or complete. */
export const MOST_JOBS = 1000;
const PREFETCH_HORIZON_MS = 100;

/** Room set aside for one call. */
export interface Room {
  /** How many jobs it may claim. */
  jobs: number;
  /** How many of the held jobs it completes. */
  completing: number;
  /** Whether nothing at all was held or on its way. */
  wasIdle: boolean;
}

export const NO_ROOM: Room = { jobs: 0, completing: 0, wasIdle: false };

/**
 * The jobs that a worker holds, and the room that it has for more. Each is ready, running, or finished and not yet
 * reported. Room is reserved before a call asks for it, so that calls that overlap cannot overfill the worker.
 */
export class Holdings {
  readonly held = new Map<string, Attempt>();
  readonly running = new Set<Attempt>();
  readonly #ready: { job: Attempt; since: number }[] = [];
  #reserved = 0;
  #completing = 0;
  #meanMs: number | undefined;
  /** The right to fetch ahead is earned one job at a time and lost in a lull, since the next jobs may be slow. */
  #earned = 0;

  constructor(
    private readonly concurrency: number,
    private readonly prefetch: number,
  ) {}

  get isIdle(): boolean {
    return this.held.size === 0 && this.#reserved === 0;
  }

  get hasReady(): boolean {
    return this.#ready.length > 0;
  }

  /** A plain claim may wait for long, so it asks for no jobs that could not start at once. */
  get freeSlots(): number {
    return Math.min(this.room, this.concurrency - this.running.size - this.#ready.length - this.#reserved);
  }

  get room(): number {
    const ahead = Math.min(this.#earned, (this.concurrency * PREFETCH_HORIZON_MS) / (this.#meanMs || 1e-6));
    return this.concurrency + Math.floor(ahead) - (this.held.size - this.#completing) - this.#reserved;
  }

  reserve(jobs: number, completing = 0): Room {
    const room = { jobs: Math.max(0, Math.min(jobs, MOST_JOBS)), completing, wasIdle: this.isIdle };
    this.#reserved += room.jobs;
    this.#completing += completing;
    return room;
  }

  /** Ends a reservation: the reported jobs go, and the claimed ones come. */
  settle(room: Room, reported: Attempt[], claimed: Attempt[]): void {
    this.#reserved -= room.jobs;
    this.#completing -= room.completing;
    for (const job of reported) this.held.delete(job.receipt);
    const since = performance.now();
    for (const job of claimed) {
      this.held.set(job.receipt, job);
      this.#ready.push({ job, since });
    }
  }

  /** Either the queue has no more jobs, or they filled the reply; so this also bounds the memory of large jobs. */
  cameShort(received: number): void {
    this.#earned = Math.min(this.#earned, received);
  }

  /** Gives a slot to the first ready job, if there is one of each. */
  start(): Attempt | undefined {
    const job = this.running.size < this.concurrency ? this.#ready.shift()?.job : undefined;
    if (job) this.running.add(job);
    return job;
  }

  finish(job: Attempt, tookMs: number): void {
    this.running.delete(job);
    this.#meanMs = this.#meanMs === undefined ? tookMs : this.#meanMs + (tookMs - this.#meanMs) / 8;
    this.#earned = Math.min(this.prefetch, this.#earned + 1);
  }

  /** Removes the ready jobs that have waited this long. */
  takeUnbegun(ageMs: number): Attempt[] {
    const now = performance.now();
    const young = this.#ready.findIndex(({ since }) => now - since < ageMs);
    const taken = this.#ready.splice(0, young < 0 ? this.#ready.length : young);
    if (taken.length > 0) this.cameShort(0);
    return taken.map(({ job }) => job);
  }
}
