// Puts content on the page, and looks after the focus and the scroll position.
import { currentAddress } from "./address.js";
import { h, morphChildren } from "./dom.js";
import { guardButtons } from "./presses.js";

const main = document.querySelector("main");
/** Where each entry of the history was left, so that Back returns there. */
const scrolls = new Map();
let shown = { hash: null, view: null, entry: null, isData: false };

/** The names of the filter's fields that were edited since it was last applied. */
const edited = new Set();

history.scrollRestoration = "manual";
main.addEventListener("input", ({ target }) => target.closest(".filters") && edited.add(target.name));
// Back may return to the address on show, whose form has been changed since.
addEventListener("hashchange", () => {
  shown.hash = null;
});

export const forgetEdits = () => edited.clear();

/** Why the page's data may not be what its filter says, or null. */
export function whyNotAsFiltered() {
  if (edited.size > 0) return "the filter was changed, so press Filter first";
  return isShown() ? null : "the page is still loading";
}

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
  const { view } = currentAddress();
  if (view !== shown.view) forgetEdits();
  shown = { hash: location.hash, view, entry: history.state, isData };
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
  const { selectionStart: start, selectionEnd: end } = focused;
  const hadFocus = main.contains(focused);
  // An edited field is kept as it is, since the user may be in the middle of a word.
  for (const name of edited) {
    const [old, fresh] = [main, wanted].map((page) => page.querySelector(`.filters [name="${name}"]`));
    if (old && fresh) fresh.replaceWith(old);
    else edited.delete(name);
  }
  main.replaceChildren(...wanted.childNodes);
  if (!hadFocus) return;
  const sameField = [...main.querySelectorAll("[name]")].find((field) => field.name === focused.name);
  (sameField ?? main).focus({ preventScroll: true });
  if (sameField?.type === "text") sameField.setSelectionRange(start, end);
}
