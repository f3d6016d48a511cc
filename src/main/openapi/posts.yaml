functions:
  post-transaction:
    description: Adds a transaction to a position's journal, and updates the day's snapshot in the same commit.
    errors: [backdated, insufficient_balance, key_reused, currency_mismatch, wrong_state]
    request: {account: savings, token: BTC, side: buy, quantity: "2", unitPrice: "400", key: trade-1}
  post-transaction-batch:
    description: Posts up to 1,000 transactions in order, all or none.
    errors: [backdated, insufficient_balance, key_reused, currency_mismatch, wrong_state]

schemas:
  PostRequest:
    account: ["The account's name. By default `default`.", savings]
    token: ["The token's name.", BTC]
    side: ["The kind of transaction. The sides of a transfer come only from `post-transfer`.", buy]
    quantity: ["How many tokens, above 0. A split takes `ratio` in its place, or else the change in the amount, of either sign.", "2"]
    unitPrice: ["The price of one token, 0 or more. A buy or sale needs this or `total`; a withdrawal or split takes no price or fee.", "400"]
    localUnitPrice: ["The price in a second currency. A position's first transaction decides whether it has one.", "372"]
    fee: ["Adds to a buy's cost, and comes off a sale's gain. By default 0.", "1.5"]
    localFee: ["The fee in the second currency. Above 0 it needs a local price or total.", "1.4"]
    date: ["By default, the later of today in UTC and the position's latest date.", "2025-03-01"]
    key: ["A position holds one transaction for each key, for ever, so a repeat counts once.", trade-1]
    enqueue: ["Jobs that exist only if this post is created. Needs the scope `enqueue`.", [{queue: fill-notices}]]
    total: ["In place of `unitPrice`: what the whole quantity cost or fetched, before the fee. It is used exactly.", "800"]
    localTotal: ["In place of `localUnitPrice`.", "744"]
    backdate: ["Lets the date lie before the position's latest. Needs `reason`, and the scope `admin`.", true]
    reason: ["Why it is backdated, in up to 1,000 characters.", found on an old statement]
    currency: ["The currency of the price and fee, in any letter case. The first post that gives one fixes the position's.", USD]
    localCurrency: ["The same for the local values.", EUR]
    ratio: ["For a split: the new tokens, a colon and the old. It applies to whatever was held then, so it follows later changes to the history.", "10:1"]
    memo: ["A note of up to 1,000 characters.", monthly savings plan]
  Posted:
    id: ["The transaction's id.", "1"]
    created: ["False if a transaction already had the key.", true]
    voided: ["Whether that transaction has since been voided.", false]
    balance: ["The position's balance after the post. A repeat has the latest."]
    enqueued: ["The ids of the jobs that this post added.", []]
  PostBatchRequest:
    transactions: ["The transactions, applied in this order.", [{token: BTC, side: buy, quantity: "2", unitPrice: "400"}]]
  PostedBatch:
    transactions: ["A reply for each, with the balance after it."]
