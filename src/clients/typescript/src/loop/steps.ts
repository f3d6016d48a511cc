import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as wait } from "node:timers/promises";
import { DibsError, messageOf, PermanentError } from "../errors.js";
import { fromJson, toJson } from "../wire/json.js";
import { isUnstorable } from "./outcome.js";

/** The body of a handler or of one step: it collects the effects that are made in it, and names its steps. */
class Scope {
  /** The names of its steps that have got a value. */
  readonly done = new Set<string>();
  made: { field: string; json: string }[] = [];

  /** The prefix is empty for the handler's body, and otherwise the step's name and a slash. */
  constructor(
    readonly owner: Steps,
    readonly prefix: string,
  ) {}

  /** The effects as fields of a request, each with a comma in front. */
  get effects(): string {
    const byField: Record<string, string[]> = {};
    for (const { field, json } of this.made) {
      byField[field] ??= [];
      byField[field].push(json);
    }
    return Object.entries(byField)
      .map(([field, items]) => `,"${field}":[${items.join()}]`)
      .join("");
  }

  /** The first of `send`, `send#2` and so on that has no value yet. */
  nameFor(given: string): string {
    let name = this.prefix + given;
    for (let count = 2; this.done.has(name); count++) name = `${this.prefix}${given}#${count}`;
    return name;
  }
}

/** The steps that the running code is inside of, outermost first. Steps can run side by side, so a stack would not do. */
const enclosing = new AsyncLocalStorage<Scope[]>();

/** Call it when the stretch of work ends. What it returns takes that work back. */
export type Recording = () => () => void;

/** What steps need of their attempt. */
export interface StepHost {
  /** Throws if no more work should begin. */
  throwIfStopped(isOutermost: boolean): void;
  /** Stores a checkpoint, whose request has these fields and the receipt, and returns the value that stands. */
  checkpoint(fields: string, hasEffects: boolean): Promise<unknown>;
  completesItself(): boolean;
}

/** The steps of one attempt, and its effects: what it enqueues, posts and spawns. */
export class Steps {
  /** Once this is set the job fails for good, even if the handler catches it. */
  fatal: PermanentError | undefined;
  /** The names that the handler has checkpointed in a transaction of its own. */
  readonly ownCheckpoints = new Set<string>();
  readonly #root = new Scope(this, "");
  #isWindingUp = false;
  /** The steps whose bodies are running. */
  readonly #open = new Set<Scope>();
  /** The names of the calls that have not returned. */
  readonly #busy = new Set<string>();
  /** For each name, the prefix of the scope that used it. */
  readonly #prefixes = new Map<string, string>();
  readonly #stored: Map<string, unknown>;

  constructor(
    checkpoints: Record<string, unknown>,
    private readonly host: StepHost,
  ) {
    this.#stored = new Map(Object.entries(checkpoints));
  }

  /** The effects that were made outside any step, and so go with the completion. */
  get effects(): string {
    return this.#root.effects;
  }

  get hasUnsentEffects(): boolean {
    return [this.#root, ...this.#open].some((scope) => scope.effects);
  }

  addEffect(field: string, request: object): void {
    this.#innermost(field).made.push({ field, json: toJson(request) });
  }

  /** Notes the effects and steps from here on. Once they are taken back, the same calls replay those steps. */
  record(): Recording {
    const scope = this.#innermost("step");
    const [madeBefore, doneBefore] = [scope.made.length, new Set(scope.done)];
    return () => {
      const made = new Set(scope.made.slice(madeBefore));
      const done = [...scope.done].filter((name) => !doneBefore.has(name));
      return () => {
        scope.made = scope.made.filter((effect) => !made.has(effect));
        for (const name of done) scope.done.delete(name);
      };
    };
  }

  /** Lets the steps that are under way store their values, and no other begin. Returns the time that this took. */
  async windUp(mayWait: (waitedMs: number) => boolean): Promise<number> {
    this.#isWindingUp = true;
    const since = performance.now();
    let waitedMs = 0;
    while (this.#busy.size > 0 && mayWait(waitedMs)) {
      await wait(10);
      waitedMs = Math.floor(performance.now() - since);
    }
    return waitedMs;
  }

  async step(given: string, body: () => unknown): Promise<unknown> {
    if (this.fatal) throw this.fatal;
    const scope = this.#innermost("step");
    const name = scope.nameFor(given);
    if (this.#busy.has(name)) {
      throw new Error(`two calls of step "${name}" overlap: await the first, or give each a name of its own`);
    }
    // A step called "a/b" would be taken for step "b" inside step "a", and on a retry nothing could tell them apart.
    if ((this.#prefixes.get(name) ?? scope.prefix) !== scope.prefix) this.#die(`two steps have the name "${name}"`);
    this.#prefixes.set(name, scope.prefix);
    if (!this.#stored.has(name)) this.host.throwIfStopped(scope === this.#root);
    this.#busy.add(name);
    try {
      // A replay is awaited too, so that calls which overlap are refused on every attempt.
      const value = await (this.#stored.has(name) ? this.#stored.get(name) : this.#runAndStore(name, body));
      scope.done.add(name);
      // The handler may change what it gets, and an outer step that threw replays this one when it is called again.
      return fromJson(toJson(value));
    } finally {
      this.#busy.delete(name);
    }
  }

  /** Work that outlives its step belongs nowhere: a replay would lose it, and a repeat would double it. */
  #innermost(call: string): Scope {
    const step = enclosing.getStore()?.findLast((scope) => scope.owner === this);
    if (step ? this.#open.has(step) : !this.#isWindingUp) return step ?? this.#root;
    throw new Error(`job.${call} was called after its ${step ? "step" : "handler"} had ended`);
  }

  async #runAndStore(name: string, body: () => unknown): Promise<unknown> {
    const scope = new Scope(this, `${name}/`);
    let value: unknown;
    this.#open.add(scope);
    try {
      value = await enclosing.run([...(enclosing.getStore() ?? []), scope], body);
    } finally {
      this.#open.delete(scope);
    }
    const notStored = (why: string) => this.#die(`the value of step "${name}" could not be stored: ${why}`);
    let json: string;
    try {
      json = toJson(value);
    } catch (unwritable) {
      return notStored(messageOf(unwritable));
    }
    // If the handler's transaction was rolled back, a checkpoint would make the retry skip it, and complete the job.
    if (this.host.completesItself()) return fromJson(json);
    const { effects } = scope;
    if (effects && this.ownCheckpoints.has(name))
      notStored("a transaction's checkpoint has its name, and would drop its follow-ups");
    try {
      value = await this.host.checkpoint(`"name":${JSON.stringify(name)},"value":${json}${effects}`, effects !== "");
    } catch (error) {
      if (error instanceof DibsError && isUnstorable(error, effects !== "")) notStored(error.detail);
      throw error;
    }
    this.#stored.set(name, value);
    return value;
  }

  #die(message: string): never {
    this.fatal ??= new PermanentError(message);
    throw this.fatal;
  }
}
