// What stands in place of a page that cannot be shown.
import { useKey } from "../core/access.js";
import { h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { refresh } from "../core/refresh.js";
import { filtersAgain } from "../parts/filters.js";
import { card, empty, heading } from "../parts/layout.js";

const TITLES = { not_found: "Not found", forbidden: "Not allowed", invalid_request: "That filter is not valid" };

export function failure({ code, message }) {
  const hint = code in TITLES ? "Go back, or pick a section above." : "The console keeps trying unless it is paused.";
  return [
    heading(TITLES[code] ?? "Could not load this page"),
    filtersAgain(),
    card(null, empty(sentence(message), hint)),
  ];
}

export function signIn(refused) {
  const onsubmit = (event) => {
    event.preventDefault();
    useKey(event.target.elements.key.value.trim());
    event.target.reset();
    refresh();
  };
  return h(
    "form",
    { class: "card sign-in", onsubmit },
    h("h1", {}, "Sign in"),
    h("p", {}, "A key with the read scope shows everything. Changes need manage or admin. The key stays in this tab."),
    refused && h("p", { class: "error", role: "alert" }, "That key was not accepted."),
    h(
      "label",
      {},
      "API key",
      h("input", { name: "key", type: "password", required: true, pattern: "[ -~]+", autocomplete: "off" }),
    ),
    h("button", { class: "primary" }, "Sign in"),
  );
}
