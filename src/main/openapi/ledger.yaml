functions:
  post-transfer:
    description: Moves tokens with their cost to another account, or into another token, in one commit and with no gain.
    errors: [backdated, insufficient_balance, key_reused, currency_mismatch, wrong_state]
    request: {from: {account: savings, token: BTC}, to: {account: wallet, token: BTC}, quantity: "1", key: move-1}
  correct-transaction:
    description: Changes a transaction's values or voids it, and recomputes the snapshots from its day on. The journal keeps what it was. The two sides of a transfer change together.
    errors: [not_found, wrong_state, insufficient_balance, currency_mismatch]
    request: {id: "1", reason: price mistyped, unitPrice: "400"}
  get-balance:
    description: Reads a position's balance at the end of a day.
    request: {account: savings, token: BTC}
  list-balances:
    description: Lists an account's balances at the end of a day, one for each token that has a transaction by then.
    request: {account: savings}
  list-snapshots:
    description: Lists a position's balance on each day with transactions, oldest first.
    request: {account: savings, token: BTC, from: "2025-01-01"}
  list-transactions:
    description: Lists an account's transactions as corrected, by date and then in the order posted.
    request: {account: savings, token: BTC}
  list-gains:
    description: Sums an account's sales in a period, for each token that has any.
    request: {account: savings, from: "2025-01-01", to: "2025-12-31"}
  list-accounts:
    description: Lists the accounts.
  verify-ledger:
    description: Recomputes snapshots from the journal, and reports those that differ. Repeat it with the `cursor` until that is null.
    request: {account: savings}
    reply: {checked: 3, mismatches: [], cursor: null}

schemas:
  Values:
    side: ["The kind of transaction.", buy]
    quantity: ["How many tokens. For a split, the change in the amount.", "2"]
    unitPrice: ["The price of one token.", "400"]
    localUnitPrice: ["The price in the second currency, if the position has one.", "372"]
    fee: ["The fee.", "0"]
    localFee: ["The fee in the second currency, if the position has one.", "0"]
    total: ["What the whole quantity cost or fetched before the fee, where that counts in place of `unitPrice`.", "800"]
    localTotal: ["The same in the second currency, in place of `localUnitPrice`.", "744"]
    currency: ["The position's currency, if this version gave it.", USD]
    localCurrency: ["The second currency, if this version gave it.", EUR]
    ratio: ["For a split that was given so: the new tokens, a colon and the old.", "10:1"]
    memo: ["Its note, if it has one.", monthly savings plan]
  Currencies:
    currency: ["The position's currency in capitals, once a post has given it.", USD]
    localCurrency: ["The same for the local values.", null]
  Position:
    account: ["The account's name.", savings]
    token: ["The token's name.", BTC]
  PositionRequest:
    $like: [Position]
    account: ["The account's name. By default `default`.", savings]

  TransferRequest:
    from: ["The position that sends.", {account: savings, token: BTC}]
    to: ["The position that receives. It must have the same currencies, and local values only if the sender does.", {account: wallet, token: BTC}]
    quantity: ["How many tokens leave, above 0.", "1"]
    received: ["How many arrive, after a network fee or in a merger. By default `quantity`. The whole cost arrives in any case.", "0.9998"]
    date: ["By default, the latest of today in UTC and the two positions' latest dates.", "2025-03-01"]
    key: ["Both positions hold it for ever, so a repeat counts once.", move-1]
    memo: ["A note of up to 1,000 characters, kept with both sides.", to cold storage]
    backdate: ["Lets the date lie before either position's latest. Needs `reason`, and the scope `admin`.", true]
    reason: ["Why it is backdated, in up to 1,000 characters.", found on an old statement]
  TransferEndInput:
    $like: [PositionRequest]
  Transferred:
    id: ["The id of the transfer, which is that of its `transfer_out`.", "7"]
    created: ["False if a transfer already had the key.", true]
    voided: ["Whether that transfer has since been voided.", false]
    cost: ["The cost that moved, to 18 places.", "400"]
    localCost: ["The same in the second currency. Null if the positions have none.", null]
    from: ["The sender's latest balance."]
    to: ["The receiver's latest balance."]

  CorrectRequest:
    $like: [Values]
    id: ["The transaction's id.", "1"]
    reason: ["Why, in up to 1,000 characters.", price mistyped]
    void: ["True makes the transaction count for nothing. False restores it.", true]
    quantity: ["How many tokens. For a split, the change in the amount, and for a transfer what was sent.", "2"]
    received: ["For a transfer, what arrived. If that was as much as was sent, it follows a new `quantity`.", "2"]
    ratio: ["For a split, in place of `quantity`: the new tokens, a colon and the old.", "10:1"]
    currency: ["Renames the whole position's currency, and converts nothing. Where transfers link positions, correct a transfer, which renames it for them all.", USD]
    localCurrency: ["The same for the local values.", EUR]
    memo: ["A new note. An empty one removes it.", monthly savings plan]
  Corrected:
    balance: ["The position's latest balance."]

  GetBalanceRequest:
    $like: [PositionRequest]
    date: ["The day at whose end to read. By default, the latest.", "2025-03-02"]
  ListBalancesRequest:
    $like: [GetBalanceRequest, PageRequest]
  ListSnapshotsRequest:
    $like: [PositionRequest, PageRequest]
    from: ["The first day, inclusive.", "2025-01-01"]
    to: ["The last day, inclusive.", "2025-12-31"]
  Balances:
    $like: [PageReply]
    balances: ["The balances."]
  Balance:
    $like: [Position, Currencies]
    date: ["The last day with transactions. Before the first, the day asked for, or null.", "2025-03-01"]
    amount: ["The tokens held, exactly.", "2"]
    meanPrice: ["The mean purchase price, fees included, to 18 places.", "400"]
    cost: ["What the tokens held cost, to 18 places.", "800"]
    realizedGain: ["The total gain from sales so far, to 18 places.", "0"]
    localMeanPrice: ["The mean in the second currency. Null if the position has none.", null]
    localCost: ["The cost in the second currency. Null if the position has none.", null]
    localRealizedGain: ["The gain in the second currency. Null if the position has none.", null]

  ListTransactionsRequest:
    $like: [PositionRequest, PageRequest]
    token: ["Only this token's transactions.", BTC]
    from: ["The first day, inclusive.", "2025-01-01"]
    to: ["The last day, inclusive.", "2025-12-31"]
    order: ["Which come first. By default `oldest`.", newest]
  Transactions:
    $like: [PageReply]
    transactions: ["The transactions."]
  Transaction:
    $like: [Position, Values]
    currency: ["The position's currency, once a post has given it.", USD]
    localCurrency: ["The same for the local values.", EUR]
    cost: ["For a side of a transfer, the cost that moved, to 18 places.", "400"]
    localCost: ["The same in the second currency.", "372"]
    counterpart: ["For a side of a transfer, the other side."]
    id: ["The transaction's id.", "1"]
    date: ["The day on which it counts.", "2025-03-01"]
    key: ["Its key, or null.", trade-1]
    postedAt: ["When it was posted.", "2025-03-01T14:30:00Z"]
    voided: ["Whether it counts for nothing.", false]
    correctionCount: ["How often it has been corrected.", 1]
    corrections: ["The latest 100 corrections, oldest first, each with the values from then on."]
    original: ["Its first values, if it has been corrected."]
    reason: ["Why it was posted with `backdate`.", found on an old statement]
  Counterpart:
    $like: [Position]
    id: ["Its id. The side that sends has the lower one.", "8"]
    quantity: ["The tokens that it sent or received.", "1"]
  Correction:
    $like: [Values]
    reason: ["Why it was made.", price mistyped]
    correctedAt: ["When it was made.", "2025-03-04T08:00:00Z"]
    voided: ["Whether the transaction counted for nothing from then on.", false]
  Original:
    $like: [Values]

  ListGainsRequest:
    $like: [ListSnapshotsRequest]
  Gains:
    $like: [PageReply]
    gains: ["One for each token with a sale in the period, by token."]
  Gain:
    $like: [Position, Currencies]
    quantity: ["The tokens sold.", "2"]
    proceeds: ["What they fetched, net of fees.", "819"]
    cost: ["The cost that the sales released.", "804"]
    gain: ["The proceeds less the cost.", "15"]
    localProceeds: ["The proceeds in the second currency. Null if the position has none.", null]
    localCost: ["The cost in the second currency. Null if the position has none.", null]
    localGain: ["The gain in the second currency. Null if the position has none.", null]

  ListAccountsRequest:
    $like: [PageRequest]
    prefix: ["Only accounts whose names start with this.", sav]
  Accounts:
    $like: [PageReply]
    accounts: ["The accounts."]
  Account:
    $like: [Position]
    tokens: ["The number of tokens that it has posted.", 3]

  VerifyRequest:
    account: ["Only this account. By default, every account.", savings]
    token: ["Only this token.", BTC]
    cursor: ["The `cursor` of the call before.", null]
  Verified:
    checked: ["The snapshots compared in this call.", 3]
    mismatches: ["The snapshots that disagree with the journal."]
    cursor: ["Opaque. Send it to go on. Null at the end.", null]
  Mismatch:
    $like: [Position]
    date: ["The snapshot's day.", "2025-03-01"]
    kind: ["Whether the snapshot is absent, should not exist, or has other values.", different]
    fields: ["For `different`, the values that differ."]
    checkpoint: ["Set if the fault is in the stored checkpoint after the transaction at this place.", 1000]
    transaction: ["Set if the fault is in what is stored for this split or side of a transfer.", "7"]
  Field:
    field: ["The value's name.", amount]
    stored: ["What the snapshot has, unrounded.", "3"]
    expected: ["What the journal gives, unrounded.", "2"]
