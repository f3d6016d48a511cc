// What the ledger's pages share.
import { h } from "../core/dom.js";
import { dateTime, decimal } from "../core/format.js";
import { badge, chip, link } from "./layout.js";
import { table } from "./table.js";

const SIDE_TONES = { buy: "good", sell: "busy", withdrawal: "warn" };
const VALUES = {
  side: "side",
  ratio: "ratio",
  quantity: "quantity",
  unitPrice: "unit price",
  total: "total",
  fee: "fee",
  localUnitPrice: "local price",
  localTotal: "local total",
  localFee: "local fee",
};

/** A long number may break before every third place, so that it does not push other columns out of sight. */
function breakable(text) {
  const [whole, fraction] = decimal(text).split(".");
  if (!fraction) return whole;
  return [`${whole}.`, fraction.match(/.{1,3}/g).map((places, index) => [index > 0 && h("wbr"), places])];
}

export const figure = (title, field) => [title, (row) => breakable(row[field]), "number wraps"];

/** Left out where no row has one. */
export const currencyColumn = (rows, title = "Currency", field = "currency") =>
  rows.some((row) => row[field] != null) && [title, (row) => row[field], "wraps"];

const sideName = (side) => side.replace("_", " ");

/** For large type: the places after the second are kept, but small. */
export function headline(text) {
  const [, main, rest] = decimal(text).match(/^([^.]*(?:\.\d{1,2})?)(.*)$/);
  return [main, rest && h("small", {}, rest)];
}

export const gain = (text, write = breakable) =>
  h("span", { class: text?.startsWith("-") ? "loss" : text && text !== "0" ? "gain" : null }, write(text));

/** Only a buy or a sale has prices. The others are read with prices of 0, which they never had. */
const hasPrices = (row) => ["buy", "sell"].includes(row.side);

const price = (title, field) => [title, (row) => (hasPrices(row) ? breakable(row[field]) : null), "number wraps"];

/** Under the token, since the table has no room for two more columns. */
function currencies({ currency, localCurrency }) {
  const names = [currency && `in ${currency}`, localCurrency && `local ${localCurrency}`].filter(Boolean);
  return names.map((name) => h("div", { class: "zero" }, name));
}

function summary(version) {
  if (version.ratio) return `split ${version.ratio}`;
  const worth = version.total ? `for ${decimal(version.total)}` : `at ${decimal(version.unitPrice)}`;
  return `${sideName(version.side)} ${decimal(version.quantity)}${hasPrices(version) ? ` ${worth}` : ""}`;
}

/** Whether this value was not given, but worked out from another. */
const follows = (version, field) =>
  ({ quantity: version.ratio, unitPrice: version.total, localUnitPrice: version.localTotal })[field] != null;

const shown = (field, value) => (value == null ? "none" : ["side", "ratio"].includes(field) ? value : decimal(value));

/** What a correction changed. The version before it is unknown if it is no longer listed. */
function changes(before, after) {
  const values = Object.entries(VALUES)
    .filter(([field]) => before && before[field] !== after[field] && !follows(after, field))
    .map(([field, name]) => `${name} ${shown(field, before[field])} → ${shown(field, after[field])}`);
  return [
    ...values,
    after.currency && `currency set to ${after.currency}`,
    after.localCurrency && `local currency set to ${after.localCurrency}`,
    before && before.memo !== after.memo && (before.memo ? `memo was “${before.memo}”` : "memo added"),
  ].filter(Boolean);
}

function correctionNote(before, correction) {
  const verb =
    correction.voided === (before?.voided ?? false) ? "Corrected" : correction.voided ? "Voided" : "Restored";
  const changed = changes(before, correction);
  return [
    `${verb} `,
    dateTime(correction.correctedAt),
    `: ${correction.reason}`,
    changed.length > 0 && ` (${changed.join("; ")})`,
  ];
}

function transferNote({ side, counterpart, cost, localCost }, date) {
  const { account, token, quantity } = counterpart;
  const sends = side === "transfer_out";
  return [
    sends ? "To " : "From ",
    link(`${token} in ${account}`, "position", { account, token, date }),
    `, where ${decimal(quantity)} ${sends ? "arrived" : "left"}. Cost moved: ${decimal(cost)}`,
    localCost != null && `, local ${decimal(localCost)}`,
  ];
}

function notes(row, date) {
  const { memo, key, reason, original, corrections, correctionCount } = row;
  const isWhole = correctionCount === corrections.length;
  const versions = [isWhole ? original : null, ...corrections];
  const lines = [
    row.counterpart && transferNote(row, date),
    memo && `Memo: ${memo}`,
    key && `Key: ${key}`,
    reason && `Backdated: ${reason}`,
    original && `First posted as ${summary(original)}${original.currency ? ` in ${original.currency}` : ""}`,
    !isWhole && `The latest ${corrections.length} of ${decimal(correctionCount)} corrections:`,
    ...corrections.map((each, index) => correctionNote(versions[index], each)),
  ].filter(Boolean);
  return lines.length ? lines.map((line) => h("div", {}, line)) : null;
}

export function transactionTable(transactions, { withToken, date } = {}) {
  const any = (field) => transactions.some((row) => row[field] != null);
  return table(
    [
      withToken && [
        "Token",
        (row) => [link(row.token, "position", { account: row.account, token: row.token, date }), currencies(row)],
        "name",
      ],
      ["Id", (row) => row.id],
      ["Date", (row) => row.date],
      [
        "Side",
        (row) => [
          chip(row.ratio ? `split ${row.ratio}` : sideName(row.side), SIDE_TONES[row.side]),
          row.voided ? badge("voided") : row.correctionCount > 0 && badge("corrected"),
        ],
        "wraps",
      ],
      figure("Quantity", "quantity"),
      price("Unit price", "unitPrice"),
      any("total") && price("Total", "total"),
      price("Fee", "fee"),
      any("localUnitPrice") && price("Local price", "localUnitPrice"),
      any("localTotal") && price("Local total", "localTotal"),
      any("localFee") && price("Local fee", "localFee"),
      ["Notes", (row) => notes(row, date), "text"],
    ],
    transactions,
    (row) => row.id,
  );
}
