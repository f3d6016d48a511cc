functions:
  post-transaction:
    description: Adds a transaction to a position's journal, and updates the day's snapshot in the same commit.
    errors: [backdated, insufficient_balance, key_reused]
    request: {account: savings, token: BTC, side: buy, quantity: "2", unitPrice: "400", key: trade-1}
  post-transaction-batch:
    description: Posts up to 1,000 transactions in order, all or none.
    errors: [backdated, insufficient_balance, key_reused]

schemas:
  PostRequest:
    account: ["The account's name. By default `default`.", savings]
    token: ["The token's name.", BTC]
    side: ["The kind of transaction.", buy]
    quantity: ["How many tokens, above 0.", "2"]
    unitPrice: ["The price of one token, 0 or more.", "400"]
    localUnitPrice: ["The price in a second currency. A position's first transaction decides whether it has one.", "372"]
    fee: ["Adds to a buy's cost, and comes off a sale's gain. By default 0.", "1.5"]
    localFee: ["The fee in the second currency. Above 0 it needs `localUnitPrice`.", "1.4"]
    date: ["By default, the later of today in UTC and the position's latest date.", "2025-03-01"]
    key: ["A position holds one transaction for each key, for ever, so a repeat counts once.", trade-1]
    enqueue: ["Jobs that exist only if this post is created. Needs the scope `enqueue`.", [{queue: fill-notices}]]
  Posted:
    id: ["The transaction's id.", "1"]
    created: ["False if a transaction already had the key.", true]
    voided: ["Whether that transaction has since been voided.", false]
    balance: ["The position's balance after the post. A repeat has the latest."]
    enqueued: ["The ids of the jobs that this post added.", []]
  PostBatchRequest:
    transactions: ["The transactions, applied in this order."]
  PostedBatch:
    transactions: ["A reply for each, with the balance after it."]
