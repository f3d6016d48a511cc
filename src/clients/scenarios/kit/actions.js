// Shorthand for payloads. README.md lists the actions that the workers know.

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const echo = (value) => ({ do: "echo", value });
export const echoes = (count) => times(count, echo);
export const all = (...actions) => ({ do: "all", actions });
export const catching = (...actions) => ({ do: "try", actions });
export const step = (name, ...actions) => ({ do: "step", name, actions });
export const connect = (...actions) => ({ do: "connect", actions });
export const sql = (text) => ({ do: "sql", text });
export const firstTime = (action, mark = "first") => ({ ...action, firstTime: mark });

/** An enqueue and a post, which `effectsOf` finds by the label. */
export const followUp = (queue, label) => ({ do: "enqueue", queue: `${queue}-next`, value: label });
export const post = (queue, label) => ({ do: "post", account: queue, token: label });
export const effects = (queue, label) => all(followUp(queue, label), post(queue, label));

export const THROW = { do: "throw", message: "as planned" };
export const DIE = { do: "die" };
export const COMMIT = sql("commit");

/** Sleeps until it is asked to stop; on a later attempt it returns at once. */
export const ENDLESS = { do: "sleep", ms: 600_000, once: true };

/** Fails its first attempt after a step. Its result is `[[1]]` if the second attempt did not repeat the step. */
export const STEPS = all(step("first", { do: "attempt" }), firstTime(THROW));
