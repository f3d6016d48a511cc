import { createHash } from "node:crypto";

/** Random choices that the same seed repeats. */
export class Random {
  #seed;
  #draws = 0;

  constructor(seed) {
    this.#seed = seed;
  }

  /** From the least to the most, both included. */
  between(least, most) {
    const draw = createHash("sha256")
      .update(`${this.#seed}/${this.#draws++}`)
      .digest()
      .readUInt32BE();
    return least + (draw % (most - least + 1));
  }

  percent(chance) {
    return this.between(1, 100) <= chance;
  }

  pick(choices) {
    return choices[this.between(0, choices.length - 1)];
  }
}
