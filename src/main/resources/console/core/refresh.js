// When to load the page again.
import { Problem } from "./api.js";

const PAUSE_MS = { least: 3000, most: 15_000, afterFailure: 2000 };
const LATE_MS = 4000;

let page;
let timer;
/** The loads under way, oldest first. */
let loads = [];

export function keepFresh(handlers) {
  page = handlers;
}

/** Loads the page now, in place of any load under way. Resolves once this load has ended. */
export function refresh() {
  dropLoads();
  return startLoad();
}

export function stopRefreshing() {
  // A load under way may still be late, and then says so.
  if (loads.length === 0) clearTimeout(timer);
}

function dropLoads() {
  clearTimeout(timer);
  for (const load of loads.splice(0)) load.abort();
}

async function startLoad() {
  const load = new AbortController();
  const began = performance.now();
  loads.push(load);
  timer = setTimeout(onLate, LATE_MS);
  const { content, problem } = await page.load(load.signal).then(
    (content) => ({ content }),
    (problem) => ({ problem }),
  );
  if (load.signal.aborted) return;
  dropLoads();
  if (problem) page.onFailed(problem);
  else page.onLoaded(content);
  if (page.isWatched()) timer = setTimeout(refresh, pauseAfter(problem, performance.now() - began));
}

/** A slow database is asked less often, but a failure never puts off the next try. */
function pauseAfter(problem, tookMs) {
  if (problem?.isOutage) return PAUSE_MS.afterFailure;
  return Math.min(PAUSE_MS.most, Math.max(PAUSE_MS.least, 5 * tookMs));
}

/** A slow load looks like one that hangs. So the oldest goes on, and a new one races it. */
function onLate() {
  page.onFailed(new Problem("unreachable", "Dibs has not answered yet"));
  if (!page.isWatched()) return;
  for (const load of loads.slice(1)) load.abort();
  loads = loads.slice(0, 1);
  startLoad();
}
