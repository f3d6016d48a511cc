// Asks before a change. A dialog lies outside the page, so no refresh touches it.
import { h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { field, valuesOf } from "./fields.js";
import { explain } from "./toast.js";

export const REASON = { name: "reason", label: "Reason (optional)" };

export const reasonOf = (values) => values.reason.trim() || undefined;

/** Opens a dialog, and returns its parts. `closed` resolves when it is gone. */
export function openDialog({ title, text, fields = [], values = {}, confirm, danger }) {
  const status = h("div", { role: "status" });
  const error = h("p", { class: "error", role: "alert" });
  // The second click of the double click that opened the dialog must not answer it.
  const accept = h(
    "button",
    { class: danger ? "primary bad" : "primary", onclick: (event) => event.detail < 2 },
    confirm,
  );
  const back = h("button", { type: "button", onclick: (event) => event.detail < 2 && dialog.close() }, "Close");
  const form = h(
    "form",
    {},
    h("h2", {}, title),
    text && h("p", {}, text),
    status,
    fields.length > 0 &&
      h(
        "div",
        { class: "fields" },
        fields.map((each) => field(each, values[each.name])),
      ),
    error,
    h("div", { class: "actions" }, back, accept),
  );
  const dialog = h("dialog", { "aria-label": title }, form);
  const closed = new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.remove());
  });
  document.body.append(dialog);
  dialog.showModal();

  /** Runs the work at each submit. A failure stays in the dialog, with what was typed. */
  const onAccept = (work) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      accept.disabled = true;
      error.textContent = "";
      try {
        await work(valuesOf(form, fields));
        dialog.close();
      } catch (problem) {
        error.textContent = sentence(explain(problem));
        accept.scrollIntoView({ block: "nearest" });
        accept.disabled = false;
      }
    };
  };
  return { dialog, form, status, error, accept, back, closed, onAccept };
}

/**
 * Resolves to what `submit` reports, or to nothing if the dialog is closed first. `submit` gets all the values, and
 * those that were changed: to send only these keeps what someone else changed meanwhile.
 */
export async function ask({ submit, ...content }) {
  const { form, closed, onAccept, error } = openDialog(content);
  const before = valuesOf(form, content.fields ?? []);
  let report;
  onAccept((values) => {
    report = submit(
      values,
      Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== before[name])),
    );
    return report;
  });
  await closed;
  // A call that is still under way is reported all the same, but a failure that was shown is not shown again.
  return error.textContent ? undefined : report;
}
