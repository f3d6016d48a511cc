// The accounts, and one account's holdings, gains and transactions.
import { href } from "../core/address.js";
import { nullIfRefused, readAll } from "../core/api.js";
import { h } from "../core/dom.js";
import { decimal, sum } from "../core/format.js";
import { filters } from "../parts/filters.js";
import { card, empty, heading, link, tiles } from "../parts/layout.js";
import { figure, gain, headline, transactionTable } from "../parts/ledger-parts.js";
import { pageOf, pager, table } from "../parts/table.js";

const TABS = { ledger: "Holdings", gains: "Gains", transactions: "Transactions", accounts: "Accounts" };
const ACCOUNT = { name: "account", label: "Account" };
const PERIOD = [ACCOUNT, { name: "from", label: "From", type: "date" }, { name: "to", label: "To", type: "date" }];
const GAIN_PAGES = 10;

const top = (view, account) =>
  heading(
    "Ledger",
    h(
      "nav",
      { class: "tabs", "aria-label": "Ledger" },
      Object.entries(TABS).map(([tab, label]) =>
        h("a", { href: href(tab, { account }), "aria-current": tab === view && "page" }, label),
      ),
    ),
  );

/** The account “default” if there is one, or else the first that the key reaches. */
async function firstAccount(read) {
  const usual = await read("list-accounts", { prefix: "default", limit: 1 }).catch(nullIfRefused);
  if (usual?.accounts[0]?.account === "default") return "default";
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
    return [top(view, account), filters(view, parameters, fields, { account }), await draw(parameters, read)];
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
        page.balances.some((row) => row.localCost != null) && figure("Local mean price", "localMeanPrice"),
        figure("Cost", "cost"),
        ["Realised gain", (row) => gain(row.realizedGain), "number"],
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

export const gains = accountView("gains", PERIOD, async (parameters, read) => {
  const { account, from, to } = parameters;
  const { items, complete } = await readAll(read, "list-gains", "gains", { account, from, to }, GAIN_PAGES);
  if (items.length === 0) return card(null, empty("No sales", "This account sold nothing in that period."));
  const total = (field) => sum(items.map((row) => row[field]));
  const local = items.some((row) => row.localGain != null);
  const { rows, links } = pageOf(items, 100, "gains", parameters);
  return [
    complete &&
      tiles([
        ["Proceeds", headline(total("proceeds"))],
        ["Cost", headline(total("cost"))],
        ["Gain", gain(total("gain"), headline)],
      ]),
    card(
      `Gains of ${account}${complete ? "" : `, first ${decimal(items.length)} tokens`}`,
      table(
        [
          tokenColumn(account, to),
          figure("Sold", "quantity"),
          figure("Proceeds", "proceeds"),
          figure("Cost", "cost"),
          ["Gain", (row) => gain(row.gain), "number"],
          local && figure("Local proceeds", "localProceeds"),
          local && figure("Local cost", "localCost"),
          local && ["Local gain", (row) => gain(row.localGain), "number"],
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
    `Transactions of ${account}`,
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
