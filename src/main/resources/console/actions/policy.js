// Editing a queue's policy.
import { isTeamKey, lacks } from "../core/access.js";
import { button } from "../parts/button.js";
import { ask } from "../parts/dialog.js";
import { changeQueue } from "./queue.js";

/** A name is the path of a setting in set-queue. */
function policyFields() {
  const admin = lacks("admin");
  const push = isTeamKey() ? "a team’s key cannot set push" : admin;
  return [
    { name: "lease", label: "Lease", hint: "10m" },
    { name: "maxAttempts", label: "Attempts", type: "number", hint: "5" },
    { name: "order", label: "Order", choices: ["oldest", "newest", "fair"] },
    { name: "backoff.initial", label: "First backoff", hint: "1s" },
    { name: "backoff.max", label: "Longest backoff", hint: "1h" },
    { name: "onFailed", label: "Queue told of failures", hint: "none" },
    { name: "concurrency", label: "Cap on the queue", type: "number", hint: "none" },
    { name: "executorConcurrency", label: "Cap per executor", type: "number", hint: "none" },
    { name: "groupConcurrency", label: "Cap per group", type: "number", hint: "none" },
    { name: "rateLimit.count", label: "Rate limit: jobs", type: "number", hint: "none" },
    { name: "rateLimit.per", label: "Rate limit: per", hint: "such as 1m" },
    { name: "groupRateLimit.count", label: "Rate per group: jobs", type: "number", hint: "none" },
    { name: "groupRateLimit.per", label: "Rate per group: per", hint: "such as 1m" },
    { name: "fifo", label: "Groups in order", choices: ["no", "yes"] },
    { name: "fifoOnFailure", label: "Such a group, on failure", choices: ["hold", "skip"] },
    { name: "retention", label: "Retention", hint: "7d", off: admin },
    { name: "failedRetention", label: "Retention of failed jobs", hint: "for ever", off: admin },
    { name: "push.url", label: "Push to", hint: "no push", off: push },
    { name: "push.secret", label: "Push secret", type: "password", hint: "needed to change push", off: push },
    { name: "push.timeout", label: "Push timeout", hint: "30s", off: push },
    { name: "push.ack", label: "A push is ended by", choices: ["reply", "receipt"], off: push },
  ];
}

function textOf(queue, path) {
  const value = path.split(".").reduce((within, name) => within?.[name], queue);
  return typeof value === "boolean" ? (value ? "yes" : "no") : value;
}

function settingOf({ name, type }, values) {
  const text = values[name].trim();
  if (name === "fifo") return text === "yes";
  return text === "" ? null : type === "number" ? Number(text) : text;
}

/** The server replaces an object whole, so a change to one of its parts sends them all. Null restores a default. */
function changesOf(fields, values, changed) {
  const settings = new Set(Object.keys(changed).map((path) => path.split(".")[0]));
  return Object.fromEntries(
    [...settings].map((setting) => {
      const parts = fields.filter(({ name }) => name.split(".")[0] === setting);
      if (parts[0].name === setting) return [setting, settingOf(parts[0], values)];
      const given = parts
        .map((part) => [part.name.split(".")[1], settingOf(part, values)])
        .filter(([, value]) => value != null);
      // A rate limit without a count, or a push without a URL, is none.
      const isUnset = setting === "backoff" ? given.length === 0 : settingOf(parts[0], values) == null;
      const dropped = isUnset && parts.find(({ name }) => changed[name]?.trim());
      if (dropped) throw new Error(`“${dropped.label}” needs “${parts[0].label}”`);
      return [setting, isUnset ? null : Object.fromEntries(given)];
    }),
  );
}

/** The server names a setting by its path. Further on in its message, a plain word such as “order” is only a word. */
function inFormsWords(message, fields) {
  return message.replace(/^\w+(\.\w+)?|\b[a-z]+[A-Z.]\w+(\.\w+)?/g, (path) => {
    const named = fields.find(({ name }) => name === path || name.startsWith(`${path}.`));
    return named ? `“${named.name === path ? named.label : path.replace(/[A-Z]/g, " $&").toLowerCase()}”` : path;
  });
}

export function policyButton(queue) {
  const run = () => {
    const fields = policyFields();
    return ask({
      title: `Policy of ${queue.queue}`,
      text: "An empty field gets its default.",
      fields,
      values: Object.fromEntries(fields.map(({ name }) => [name, textOf(queue, name)])),
      confirm: "Save",
      async submit(values, changed) {
        if (Object.keys(changed).length === 0) return "Nothing was changed";
        await changeQueue(queue.queue, changesOf(fields, values, changed)).catch((problem) => {
          throw problem.code === "invalid_request" ? new Error(inFormsWords(problem.message, fields)) : problem;
        });
        return `Changed the policy of ${queue.queue}`;
      },
    });
  };
  return button({ label: "Edit policy", about: queue.queue, run });
}
