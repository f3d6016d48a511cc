import { LONGEST_TIMER_MS } from "../wire/duration.js";

/** How long a stopping worker tries to reach Dibs once the grace is over. */
export const LAST_CALLS_MS = 3000;

/** Whether one run of a worker goes on, and if not, why. */
export class Lifetime {
  failure: Error | undefined;
  readonly #timers: NodeJS.Timeout[] = [];
  #stoppedAt: number | undefined;

  constructor(
    private readonly graceMs: number,
    private readonly onStop: () => void,
  ) {}

  get isStopping(): boolean {
    return this.#stoppedAt !== undefined;
  }

  get isOutOfTime(): boolean {
    return this.#stoppedAt !== undefined && performance.now() > this.#stoppedAt + this.graceMs + LAST_CALLS_MS;
  }

  stop(): void {
    if (this.isStopping) return;
    this.#stoppedAt = performance.now();
    this.onStop();
  }

  /** Stops the worker, whose run then rejects with the first such error. */
  fail(error: unknown): void {
    this.failure ??= error instanceof Error ? error : new Error(String(error));
    this.stop();
  }

  /** Sets a timer that ends with the run. */
  after(delayMs: number, action: () => void): void {
    this.#timers.push(setTimeout(action, Math.min(Math.max(0, delayMs), LONGEST_TIMER_MS)));
  }

  clearTimers(): void {
    for (const timer of this.#timers) clearTimeout(timer);
  }
}
