// A change that takes many calls: first how much it will touch, then how far it has come.
import { h } from "../core/dom.js";
import { decimal, sentence } from "../core/format.js";
import { openDialog } from "./dialog.js";

/**
 * `count` and `change` each yield how many things one call dealt with. `describe` and `report` put a total into words,
 * before and after. `check` may refuse the dialog's fields, which `change` gets.
 * To close the dialog stops after the call under way.
 */
export async function askBulk({ count, change, describe, report, check, ...content }) {
  const { dialog, status, error, accept, back, closed, onAccept } = openDialog(content);
  const say = (...parts) => status.replaceChildren(...parts.map((part) => h("p", {}, part)));
  let total = 0;
  let done = 0;
  let outcome;

  async function work(values) {
    back.textContent = "Stop";
    const showProgress = () =>
      say(h("progress", { max: Math.max(total, done, 1), value: done }), `${decimal(done)} of ${decimal(total)}`);
    showProgress();
    try {
      for await (const number of change(values)) {
        done += number;
        showProgress();
        if (!dialog.open) return `Stopped. ${report(done)}`;
      }
      return report(done);
    } finally {
      back.textContent = "Close";
    }
  }

  onAccept((values) => {
    check?.(values);
    outcome = work(values);
    return outcome;
  });
  accept.disabled = true;
  say("Counting…");
  try {
    for await (const number of count()) {
      if (!dialog.open) return;
      total += number;
      say(`Counting… ${decimal(total)} so far`);
    }
    say(h("strong", {}, describe(total)));
    accept.disabled = total === 0 && !check;
  } catch (problem) {
    error.textContent = sentence(problem.message);
  }
  await closed;
  return error.textContent ? undefined : outcome;
}
