import { setTimeout as sleep } from "node:timers/promises";
import { call, countsOf, until } from "./server.js";

/** Workers under a supervisor, which replaces each one that ends. */
export class Crew {
  /** Every process so far. */
  all = [];
  #scene;
  #settings;
  #size;

  constructor(scene, settings, size = 1) {
    this.#scene = scene;
    this.#settings = settings;
    this.#size = size;
  }

  get live() {
    return this.all.filter((worker) => !worker.hasEnded);
  }

  events(name) {
    return this.all.flatMap((worker) => worker.events(name));
  }

  /** Supervises until the check holds. */
  until(what, check) {
    return until(what, async () => {
      await this.#reapTheDead();
      while (this.live.length < this.#size) this.all.push(this.#scene.start(this.#settings));
      return check();
    });
  }

  /** Supervises until every job has ended, and returns the queue's counts. It gives up only at a standstill. */
  async finish(left = Infinity) {
    const counts = await this.until("another job to end", async () => {
      const now = await countsOf(this.#scene.queue);
      return now.waiting + now.running < left && now;
    });
    const stillLeft = counts.waiting + counts.running;
    return stillLeft === 0 ? counts : sleep(200).then(() => this.finish(stillLeft));
  }

  // A lease short enough to wait for would also run out under a live worker on a loaded machine.
  async #reapTheDead() {
    const dead = this.all.filter((worker) => worker.hasEnded);
    if (dead.length === 0) return;
    const { jobs } = await call("list-jobs", { queue: this.#scene.queue, state: "running", limit: 1000 });
    for (const { executor } of dead) {
      if (jobs.some((job) => job.executor === executor)) await call("reap-executor", { executor });
    }
  }
}
