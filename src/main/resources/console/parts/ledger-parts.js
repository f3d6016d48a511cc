// What the ledger's pages share.
import { h } from "../core/dom.js";
import { dateTime, decimal } from "../core/format.js";
import { badge, chip, link } from "./layout.js";
import { table } from "./table.js";

const SIDE_TONES = { buy: "good", sell: "busy", withdrawal: "warn" };

export const figure = (title, field) => [title, (row) => decimal(row[field]), "number"];

/** For large type: the places after the second are kept, but small. */
export function headline(text) {
  const [, main, rest] = decimal(text).match(/^([^.]*(?:\.\d{1,2})?)(.*)$/);
  return [main, rest && h("small", {}, rest)];
}

export const gain = (text, write = decimal) =>
  h("span", { class: text?.startsWith("-") ? "loss" : text && text !== "0" ? "gain" : null }, write(text));

/** A withdrawal or split is read with prices of 0, which it never had. */
const price = (title, field) => [
  title,
  (row) => (["buy", "sell"].includes(row.side) ? decimal(row[field]) : null),
  "number",
];

function notes({ key, reason, original, corrections, correctionCount }) {
  const lines = [
    key && `Key: ${key}`,
    reason && `Backdated: ${reason}`,
    original && `First posted as ${original.side} ${decimal(original.quantity)} at ${decimal(original.unitPrice)}`,
    correctionCount > corrections.length &&
      `The latest ${corrections.length} of ${decimal(correctionCount)} corrections:`,
    ...corrections.map((each) => [
      each.voided ? "Voided " : "Corrected ",
      dateTime(each.correctedAt),
      `: ${each.reason}`,
    ]),
  ].filter(Boolean);
  return lines.length ? lines.map((line) => h("div", {}, line)) : null;
}

export function transactionTable(transactions, { withToken, date } = {}) {
  const any = (field) => transactions.some((row) => row[field] != null);
  return table(
    [
      withToken && [
        "Token",
        (row) => link(row.token, "position", { account: row.account, token: row.token, date }),
        "name",
      ],
      ["Id", (row) => row.id],
      ["Date", (row) => row.date],
      [
        "Side",
        (row) => [
          chip(row.side, SIDE_TONES[row.side]),
          row.voided ? badge("voided") : row.correctionCount > 0 && badge("corrected"),
        ],
      ],
      figure("Quantity", "quantity"),
      price("Unit price", "unitPrice"),
      any("total") && price("Total", "total"),
      price("Fee", "fee"),
      any("localUnitPrice") && price("Local price", "localUnitPrice"),
      any("localTotal") && price("Local total", "localTotal"),
      any("localFee") && price("Local fee", "localFee"),
      ["Notes", notes, "text"],
    ],
    transactions,
    (row) => row.id,
  );
}
