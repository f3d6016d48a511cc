// One token in one account, now or as of a date.
import { readAll } from "../core/api.js";
import { decimal, plural } from "../core/format.js";
import { stepChart } from "../parts/charts.js";
import { filters } from "../parts/filters.js";
import { card, chip, empty, facts, heading, link } from "../parts/layout.js";
import { gain, transactionTable } from "../parts/ledger-parts.js";
import { pager } from "../parts/table.js";

const SNAPSHOT_PAGES = 10;

const balanceFacts = (balance) =>
  facts({
    Amount: decimal(balance.amount),
    Currency: balance.currency,
    "Mean price": decimal(balance.meanPrice),
    Cost: decimal(balance.cost),
    "Realised gain": gain(balance.realizedGain),
    ...(balance.localCost != null && {
      "Local currency": balance.localCurrency,
      "Local mean price": decimal(balance.localMeanPrice),
      "Local cost": decimal(balance.localCost),
      "Local realised gain": gain(balance.localRealizedGain),
    }),
  });

export async function position(parameters, read) {
  const { account, token = "", date, cursor } = parameters;
  const [balance, snapshots, page] = await Promise.all([
    read("get-balance", { account, token, date }),
    readAll(read, "list-snapshots", "balances", { account, token, to: date }, SNAPSHOT_PAGES),
    read("list-transactions", { account, token, to: date, cursor, order: "newest", limit: 50 }),
  ]);
  const title = heading(
    [
      token,
      " in ",
      link(balance.account, "ledger", { account: balance.account, date }),
      " ",
      date && chip(`as of ${date}`, "warn"),
    ],
    filters("position", parameters, [{ name: "date", label: "As of", type: "date" }], { account, token }),
  );
  if (page.transactions.length === 0) {
    return [
      title,
      card(
        null,
        empty(
          "No transactions",
          date ? "There are none up to that date." : "Accounts and tokens match exactly, letter case included.",
        ),
      ),
    ];
  }
  const span = snapshots.complete ? "" : `, first ${plural(snapshots.items.length, "day")}`;
  return [
    title,
    card(null, balanceFacts(balance)),
    snapshots.items.length > 0 && [
      card(`Amount${span}`, stepChart("Amount over time", snapshots.items, "amount")),
      card(`Mean price${span}`, stepChart("Mean price over time", snapshots.items, "meanPrice")),
    ],
    card("Transactions", transactionTable(page.transactions, { date }), pager("position", parameters, page.cursor)),
  ];
}
