// A button that changes something.
import { lacks } from "../core/access.js";
import { h } from "../core/dom.js";
import { whyNotAsFiltered } from "../core/page.js";
import { isMeant, notePress } from "../core/presses.js";
import { refresh } from "../core/refresh.js";
import { explain, toast } from "./toast.js";

const SLOW_MS = 1000;

const underWay = new Set();

/**
 * `run` does the work, and resolves to the words that report it, if there is anything to report. `about` names what it
 * acts on, and `off` is a reason why it cannot now. Buttons that take each other's place share a `slot`, and so the focus.
 * One that acts `byFilter` works only while the filter on screen is the one that it was made for.
 */
export function button({ label, about, run, scope = "manage", off, byFilter, danger, slot = label }) {
  const reason = lacks(scope) ?? off;
  const intent = `${label} ${about}`;
  const onclick = async (event) => {
    if (!isMeant(event) || underWay.has(intent)) return;
    const refusal = (byFilter && whyNotAsFiltered()) || reason;
    if (refusal) return toast(`${label} is off: ${refusal}.`, "warn");
    underWay.add(intent);
    const slow = setTimeout(
      () => document.querySelector("dialog") || toast(`${label}: waiting for Dibs…`, "plain"),
      SLOW_MS,
    );
    try {
      const report = await run();
      if (report) toast(report, "good");
    } catch (problem) {
      toast(`${label} failed: ${explain(problem)}`, "bad");
    }
    clearTimeout(slow);
    underWay.delete(intent);
    refresh();
  };
  return h(
    "button",
    {
      type: "button",
      class: danger && "danger",
      // Not `disabled`, which would hide the reason from the keyboard.
      "aria-disabled": reason && "true",
      title: reason && (lacks(scope) ? `Off: ${reason}.` : `${label} is off: ${reason}.`),
      "data-key": slot,
      "data-intent": intent,
      onpointerdown: notePress,
      onclick,
    },
    label,
  );
}
