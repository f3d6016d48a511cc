import type { Server } from "../wire/server.js";
import { Claimer } from "./claimer.js";
import { Holdings } from "./holdings.js";
import { Lifetime } from "./lifetime.js";
import { Link } from "./link.js";
import { Reporter } from "./reporter.js";
import type { Route } from "./route.js";
import { Runner } from "./runner.js";
import type { Settings } from "./settings.js";

const TICK_MS = 250;

export interface Mode {
  /** Ends when no job is due. */
  drains?: boolean;
  /** Stops after this long. */
  limitMs?: number | undefined;
  /** If Dibs refuses the key, the worker keeps trying as it does in an outage, and does not end. */
  outlastsRefusedKey?: boolean;
}

/**
 * One run of a worker. A job goes from the Claimer into the Holdings, where it waits for a slot. The Runner calls its
 * handler, and the Reporter tells Dibs the outcome. All of them call through the Link, whose thread renews the leases.
 */
export class WorkLoop {
  readonly lifetime: Lifetime;
  readonly link: Link;
  readonly #holdings: Holdings;
  readonly #claimer: Claimer;
  readonly #reporter: Reporter;
  readonly #runner: Runner;

  constructor(
    server: Server,
    private readonly settings: Settings,
    routes: ReadonlyMap<string, Route>,
    private readonly mode: Mode,
  ) {
    const lifetime = new Lifetime(settings.graceMs, () => this.#windDown());
    const batchSizeOf = (queue: string) => routes.get(queue)?.batch?.size ?? 1;
    const holdings = new Holdings(settings.concurrency, settings.prefetch, batchSizeOf, () =>
      this.#runner.beginReady(),
    );
    const link = new Link(server, settings, lifetime, mode.outlastsRefusedKey ?? false, (receipts, { claims }) => {
      for (const [index, receipt] of receipts.entries()) holdings.held.get(receipt)?.hear(claims[index]);
    });
    this.lifetime = lifetime;
    this.link = link;
    this.#holdings = holdings;
    this.#claimer = new Claimer(routes.keys(), settings, lifetime, holdings, link);
    this.#reporter = new Reporter(settings, lifetime, holdings, link, this.#claimer);
    this.#runner = new Runner(routes, settings, lifetime, holdings, link, this.#claimer, this.#reporter);
  }

  /** Works until it is stopped, or drained. Returns the number of attempts, once it holds nothing. */
  async run(): Promise<number> {
    const { lifetime, link, mode } = this;
    if (mode.limitMs !== undefined) lifetime.after(mode.limitMs, () => lifetime.stop());
    const ticks = setInterval(() => {
      link.thread.pulse();
      this.#runner.giveBackLate();
    }, TICK_MS);
    await this.#claimer.run(mode.drains ?? false, mode.limitMs).catch((error) => lifetime.fail(error));
    lifetime.stop();
    while (!this.#holdings.isIdle) await this.#holdings.nextChange();
    await this.#reporter.close();
    clearInterval(ticks);
    lifetime.clearTimers();
    await link.thread.close();
    if (lifetime.failure) throw lifetime.failure;
    return this.#runner.attempts;
  }

  /** Ends claiming. Running jobs get the grace period, and the runner gives back the others. */
  #windDown(): void {
    this.#claimer.stop();
    this.lifetime.after(this.settings.graceMs, () => {
      for (const { attempt } of [...this.#holdings.running, ...this.#holdings.riders]) attempt.stop("stopping");
    });
    this.#holdings.changed();
  }
}
