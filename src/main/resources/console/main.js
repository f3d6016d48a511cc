// Loads the view that the address names, and decides what the page shows of it.
import { describeKey, forgetKey, learnKey } from "./core/access.js";
import { currentAddress, go } from "./core/address.js";
import { reader, storedKey } from "./core/api.js";
import { isLive, noteFailure, noteFresh, noteNothingShown, toggleLive } from "./core/freshness.js";
import { isShown, show, showPlaceholder } from "./core/page.js";
import { keepFresh, refresh, stopRefreshing } from "./core/refresh.js";
import { followTheme, toggleTheme } from "./core/theme.js";
import { routeOf } from "./routes.js";
import { failure, signIn } from "./views/obstacles.js";

const byId = (id) => document.getElementById(id);
const searchBox = byId("search").elements.q;
const isWatched = () => !document.hidden && isLive() && !document.querySelector(".sign-in");

async function load(signal) {
  const { view, parameters } = currentAddress();
  const read = reader(signal);
  await learnKey(read);
  return routeOf(view).draw(parameters, read);
}

function onLoaded(content) {
  showKey();
  show(content);
  noteFresh();
}

function onFailed(problem) {
  if (problem.code === "unauthenticated") return askForKey();
  showKey();
  // Old data with a warning is of more use in an outage than none.
  if (isShown() && problem.isOutage) return noteFailure(problem);
  showPlaceholder(failure(problem));
  noteNothingShown(problem.isOutage);
}

function askForKey() {
  const refused = storedKey.get() != null;
  forgetKey();
  showKey();
  showPlaceholder(signIn(refused));
  noteNothingShown(false);
  document.querySelector(".sign-in input").focus();
}

function showKey() {
  byId("sign-out").hidden = !storedKey.get();
  byId("key").textContent = describeKey();
}

function navigate() {
  const { view, parameters } = currentAddress();
  for (const tab of document.querySelectorAll("header nav a")) {
    tab.ariaCurrent = tab.hash === `#/${routeOf(view).section}` ? "page" : null;
  }
  document.title = `${document.querySelector("header [aria-current]")?.textContent ?? "Search"} · Dibs`;
  searchBox.value = parameters.q ?? "";
  document.querySelector("dialog")?.close();
  document.querySelector("main").ariaBusy = true;
  refresh();
}

/** A hidden or paused console makes no calls, so that Dibs can scale to zero. */
function watchChanged() {
  if (isWatched()) refresh();
  else stopRefreshing();
}

byId("live").onclick = () => {
  toggleLive();
  watchChanged();
};
byId("sign-out").onclick = () => {
  forgetKey();
  showPlaceholder([]);
  refresh();
};
byId("search").onsubmit = (event) => {
  event.preventDefault();
  go("search", { q: searchBox.value.trim() });
};
byId("skip").onclick = () => document.querySelector("main").focus();
byId("theme").onclick = toggleTheme;

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, textarea, select, dialog")) return;
  event.preventDefault();
  searchBox.focus();
  searchBox.select();
});
addEventListener("online", watchChanged);
addEventListener("hashchange", navigate);
document.addEventListener("visibilitychange", watchChanged);

followTheme();
keepFresh({ load, onLoaded, onFailed, isWatched });
navigate();
