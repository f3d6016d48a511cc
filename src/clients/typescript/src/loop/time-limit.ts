import { LONGEST_TIMER_MS } from "../wire/duration.js";

/** A handler's timeout. It also notices a blocked event loop, which may make any handler late through no fault of its own. */
export class TimeLimit {
  wasBlocked = false;
  readonly #endsAt: number;
  #checkAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly timeoutMs: number,
    private readonly onPassed: (lateMs: number) => void,
  ) {
    const now = performance.now();
    this.#endsAt = now + timeoutMs;
    this.#checkLater(now);
  }

  /** Call it when the handler ends. One that never yielded gave the timer no chance to fire. */
  end(): void {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    const now = performance.now();
    if (now >= this.#endsAt) this.#check(now);
  }

  /** The timer fires a few times along the way, since only a timer that fires late reveals a blocked loop. */
  #checkLater(now: number): void {
    const delayMs = Math.min(this.#endsAt - now, this.timeoutMs / 3, LONGEST_TIMER_MS);
    this.#checkAt = now + delayMs;
    this.#timer = setTimeout(() => this.#check(performance.now()), Math.ceil(delayMs));
  }

  #check(now: number): void {
    this.#timer = undefined;
    this.wasBlocked ||= now - this.#checkAt > Math.min(this.timeoutMs / 3, 1000);
    if (now < this.#endsAt) this.#checkLater(now);
    else this.onPassed(now - this.#endsAt);
  }
}
