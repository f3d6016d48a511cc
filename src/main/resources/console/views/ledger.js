// The accounts, and one account's holdings, gains and transactions.
import { href } from "../core/address.js";
import { nullIfRefused, readAll } from "../core/api.js";
import { h } from "../core/dom.js";
import { decimal, sum } from "../core/format.js";
import { filters } from "../parts/filters.js";
import { card, empty, heading, link, tiles } from "../parts/layout.js";
import { currencyColumn, figure, gain, headline, transactionTable } from "../parts/ledger-parts.js";
import { pageOf, pager, table } from "../parts/table.js";

const TABS = { ledger: "Holdings", gains: "Gains", transactions: "Transactions", accounts: "Accounts" };
const ACCOUNT = { name: "account", label: "Account" };
const PERIOD = [ACCOUNT, { name: "from", label: "From", type: "date" }, { name: "to", label: "To", type: "date" }];
const GAIN_PAGES = 10;

/** The tabs keep the account, and the period between the two that have one. */
const top = (view, account, period) =>
  heading(
    "Ledger",
    h(
      "nav",
      { class: "tabs", "aria-label": "Ledger" },
      Object.entries(TABS).map(([tab, label]) =>
        h(
          "a",
          {
            href: href(tab, { account, ...(["gains", "transactions"].includes(tab) && period) }),
            "aria-current": tab === view && "page",
          },
          label,
        ),
      ),
    ),
  );

/** An account sorts before every longer name that starts with its own. */
async function exists(account, read) {
  const page = await read("list-accounts", { prefix: account, limit: 1 }).catch(nullIfRefused);
  return page?.accounts[0]?.account === account;
}

const noSuchAccount = (account) =>
  card(
    null,
    empty(
      `There is no account “${account}”`,
      "An account begins with its first transaction. Names match exactly, letter case included.",
    ),
  );

const periodOf = ({ from, to }) =>
  [from && ` from ${from}`, to && (from ? ` to ${to}` : ` up to ${to}`)].filter(Boolean).join("");

/** The account “default” if there is one, or else the first that the key reaches. */
async function firstAccount(read) {
  if (await exists("default", read)) return "default";
  return (await read("list-accounts", { limit: 1 })).accounts[0]?.account;
}

/** Makes a view of one account, with the tabs and the filter above what `draw` gives. */
function accountView(view, fields, draw) {
  return async (given, read) => {
    const account = given.account ?? (await firstAccount(read));
    if (!account) {
      return [
        heading("Ledger"),
        card(
          null,
          empty("No transactions yet", "Post one with post-transaction, or import trades:", "dibs import trades.csv"),
        ),
      ];
    }
    const parameters = { ...given, account };
    const [content, isKnown] = await Promise.all([draw(parameters, read), !given.account || exists(account, read)]);
    return [
      top(view, account, { from: given.from, to: given.to }),
      filters(view, parameters, fields, { account }),
      isKnown ? content : noSuchAccount(account),
    ];
  };
}

const tokenColumn = (account, date) => [
  "Token",
  (row) => link(row.token, "position", { account, token: row.token, date }),
  "name lead",
];

export const ledger = accountView(
  "ledger",
  [ACCOUNT, { name: "date", label: "As of", type: "date" }],
  async (parameters, read) => {
    const { account, date, cursor } = parameters;
    const page = await read("list-balances", { account, date, cursor });
    const holdings = table(
      [
        tokenColumn(account, date),
        figure("Amount", "amount"),
        figure("Mean price", "meanPrice"),
        figure("Cost", "cost"),
        ["Realised gain", (row) => gain(row.realizedGain), "number wraps"],
        currencyColumn(page.balances),
        page.balances.some((row) => row.localCost != null) && figure("Local mean price", "localMeanPrice"),
        currencyColumn(page.balances, "Local currency", "localCurrency"),
        ["Last change", (row) => row.date],
      ],
      page.balances,
      (row) => row.token,
    );
    return card(
      `Holdings of ${account}${date ? ` as of ${date}` : ""}`,
      page.balances.length ? holdings : empty("No holdings", "This account has no transactions up to that date."),
      pager("ledger", parameters, page.cursor),
    );
  },
);

/** A row of tiles for each currency, since sums across them would mean nothing. */
function totals(items) {
  const currencies = [...new Set(items.map((row) => row.currency))];
  return currencies.map((currency) => {
    const total = (field) => sum(items.filter((row) => row.currency === currency).map((row) => row[field]));
    const unit = currency ? ` (${currency})` : currencies.length > 1 ? " (no currency)" : "";
    return tiles([
      [`Proceeds${unit}`, headline(total("proceeds"))],
      [`Cost${unit}`, headline(total("cost"))],
      [`Gain${unit}`, gain(total("gain"), headline)],
    ]);
  });
}

export const gains = accountView("gains", PERIOD, async (parameters, read) => {
  const { account, from, to } = parameters;
  const { items, complete } = await readAll(read, "list-gains", "gains", { account, from, to }, GAIN_PAGES);
  if (items.length === 0) return card(null, empty("No sales", "This account sold nothing in that period."));
  const local = items.some((row) => row.localGain != null);
  const { rows, links } = pageOf(items, 100, "gains", parameters);
  return [
    complete && totals(items),
    card(
      `Gains of ${account}${periodOf(parameters) || " over all time"}${complete ? "" : `, first ${decimal(items.length)} tokens`}`,
      table(
        [
          tokenColumn(account, to),
          figure("Sold", "quantity"),
          figure("Proceeds", "proceeds"),
          figure("Cost", "cost"),
          ["Gain", (row) => gain(row.gain), "number wraps"],
          currencyColumn(items),
          local && figure("Local proceeds", "localProceeds"),
          local && figure("Local cost", "localCost"),
          local && ["Local gain", (row) => gain(row.localGain), "number wraps"],
          currencyColumn(items, "Local currency", "localCurrency"),
        ],
        rows,
        (row) => row.token,
      ),
      links,
    ),
  ];
});

export const transactions = accountView("transactions", PERIOD, async (parameters, read) => {
  const { account, from, to, cursor } = parameters;
  const page = await read("list-transactions", { account, from, to, cursor, order: "newest", limit: 50 });
  return card(
    `Transactions of ${account}${periodOf(parameters)}`,
    page.transactions.length
      ? transactionTable(page.transactions, { withToken: true, date: to })
      : empty("No transactions", "This account has none in that period."),
    pager("transactions", parameters, page.cursor),
  );
});

export const accountTable = (rows) =>
  table(
    [
      ["Account", (row) => link(row.account, "ledger", { account: row.account }), "name lead"],
      ["Tokens", (row) => decimal(row.tokens), "number"],
    ],
    rows,
    (row) => row.account,
  );

export async function accounts(parameters, read) {
  const { account, prefix, cursor } = parameters;
  const page = await read("list-accounts", { prefix, cursor });
  return [
    top("accounts", account),
    filters("accounts", parameters, [{ name: "prefix", label: "Name starts with" }]),
    card(
      null,
      page.accounts.length ? accountTable(page.accounts) : empty("No accounts match", "Letter case counts."),
      pager("accounts", parameters, page.cursor),
    ),
  ];
}
