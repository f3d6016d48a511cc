// Says how old the page's data is, and whether it is being renewed.
import { ago } from "./format.js";
import { guardButtons } from "./presses.js";

/** Longer than any pause between refreshes, so it is passed only after a sleep or in a hidden tab. */
const OLD_MS = 30_000;

const [live, age, banner] = ["live", "age", "stale"].map((id) => document.getElementById(id));
let loadedAt = null;
let failing = false;

export const isLive = () => live.ariaPressed === "true";

export function toggleLive() {
  live.ariaPressed = !isLive();
  draw();
}

export function noteFresh() {
  note(Date.now(), false, "");
}

export function noteFailure(problem) {
  const since = new Date(loadedAt).toLocaleTimeString("en-GB");
  note(loadedAt, true, `This page is out of date: ${problem.message}. Its data is from ${since}.`);
}

export function noteNothingShown(isOutage) {
  note(null, isOutage, "");
}

function note(at, fails, warning) {
  loadedAt = at;
  failing = fails;
  // Screen readers announce the banner whenever it is written.
  if (banner.textContent !== warning) {
    guardButtons(() => {
      banner.textContent = warning;
      banner.hidden = !warning;
    });
  }
  draw();
}

function draw() {
  const ageMs = loadedAt && Date.now() - loadedAt;
  const [label, tone] = !isLive()
    ? ["Paused", "plain"]
    : failing || ageMs > OLD_MS
      ? ["Stale", "bad"]
      : ["Live", "good"];
  if (live.textContent !== label) live.textContent = label;
  live.className = tone;
  age.textContent = loadedAt ? `Updated ${ago(ageMs)}` : "";
}

setInterval(draw, 1000);
