// Puts content on the page, and looks after the focus and the scroll position.
import { h, morphChildren } from "./dom.js";
import { guardButtons } from "./presses.js";

const main = document.querySelector("main");
/** Where each entry of the history was left, so that Back returns there. */
const scrolls = new Map();
let shown = { hash: null, entry: null, isData: false };

history.scrollRestoration = "manual";

/** Whether the page has data for the present address. */
export const isShown = () => shown.isData && shown.hash === location.hash;

export const show = (content) => put(content, true);

export const showPlaceholder = (content) => put(content, false);

function put(content, isData) {
  const wanted = h("div", {}, content);
  main.ariaBusy = false;
  if (shown.hash === location.hash && shown.isData === isData) return update(wanted);
  scrolls.set(shown.entry, scrollY);
  if (!history.state) history.replaceState(Math.random(), "");
  shown = { hash: location.hash, entry: history.state, isData };
  replace(wanted);
  scrollTo(0, scrolls.get(shown.entry) ?? 0);
}

function update(wanted) {
  const focused = document.activeElement;
  const around = focused.closest("main .scroll");
  const hadFocus = main.contains(focused);
  guardButtons(() => morphChildren(main, wanted));
  if (!hadFocus || document.activeElement === focused) return;
  // The element was moved or is gone. Never fall back on another button, since a key would press it.
  [focused, around, main].find((element) => element?.isConnected).focus({ preventScroll: true });
}

function replace(wanted) {
  const focused = document.activeElement;
  const hadFocus = main.contains(focused);
  main.replaceChildren(...wanted.childNodes);
  if (!hadFocus) return;
  const sameField = [...main.querySelectorAll("[name]")].find((field) => field.name === focused.name);
  (sameField ?? main).focus({ preventScroll: true });
}
