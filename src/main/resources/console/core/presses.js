// Keeps a press from reaching a button that it was not meant for.

/** About as long as it takes to see a change and hold back a click. */
const SETTLE_MS = 700;
const MOVED_PX = 8;

const buttons = () => [...document.querySelectorAll("main [data-intent]")];
let pressedIntent;

/** Makes a change to the page. A button that it adds, moves or gives a new meaning fades in, and is dead till then. */
export function guardButtons(change) {
  const before = new Map(buttons().map((button) => [button, [button.dataset.intent, button.getBoundingClientRect()]]));
  change();
  const changed = buttons().filter((button) => {
    const [intent, was] = before.get(button) ?? [];
    const now = button.getBoundingClientRect();
    return intent !== button.dataset.intent || Math.hypot(now.x - was.x, now.y - was.y) > MOVED_PX;
  });
  changed.forEach(settle);
}

export function settle(button) {
  button.animate({ opacity: [0.25, 1] }, SETTLE_MS);
}

export function notePress(event) {
  pressedIntent = event.currentTarget.dataset.intent;
}

/** `detail` counts the clicks in a row, and is 0 for a key. */
export function isMeant({ currentTarget: button, detail }) {
  if (detail > 1 || button.getAnimations().length > 0) return false;
  return detail === 0 || pressedIntent === button.dataset.intent;
}
