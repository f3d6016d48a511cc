// A short report on what an action did.
import { h } from "../core/dom.js";

const SHOWN_MS = 6000;
let timer;

export function toast(text, tone) {
  const shown = document.getElementById("toast");
  shown.replaceChildren(h("span", { class: tone }, text));
  clearTimeout(timer);
  timer = setTimeout(() => shown.replaceChildren(), SHOWN_MS);
}

/** A change whose reply was lost may have been made. */
export const explain = (problem) =>
  problem.code === "unreachable" ? `${problem.message}, so this may or may not have been done` : problem.message;
