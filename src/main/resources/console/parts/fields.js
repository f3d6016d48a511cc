// The fields of filters and dialogs.
import { h } from "../core/dom.js";

/** A field has a `name` and a `label`, and may have `choices` or a `type`, a `hint`, and a reason why it is `off`. */
export function field({ name, label, choices, type, hint, off }, value, onchange) {
  const shared = { name, disabled: Boolean(off) };
  let control;
  if (choices) {
    control = h(
      "select",
      { ...shared, onchange },
      choices.map((choice) => h("option", { value: choice, selected: choice === (value ?? "") }, choice || "any")),
    );
  } else if (type === "json") {
    control = h("textarea", { ...shared, rows: 8, spellcheck: "false" }, value);
  } else if (type === "instant") {
    control = h("input", { ...shared, type: "datetime-local", step: 1, value: toLocal(value) });
  } else {
    control = h("input", { ...shared, type, value, placeholder: hint, autocomplete: "off", spellcheck: "false" });
  }
  return h("label", { class: type === "json" ? "wide" : null }, label, control, off && h("small", {}, `Off: ${off}.`));
}

/** What each field holds, as text. People type local times, and addresses and calls hold instants. */
export function valuesOf(form, fields) {
  return Object.fromEntries(
    fields.map(({ name, type }) => {
      const { value } = form.elements[name];
      return [name, type === "instant" && value ? new Date(value).toISOString() : value];
    }),
  );
}

function toLocal(instant) {
  const time = new Date(instant ?? Number.NaN);
  if (Number.isNaN(time.getTime())) return null;
  return new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}
