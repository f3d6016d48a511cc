functions:
  correct-transaction:
    description: Changes a transaction's values or voids it, and recomputes the snapshots from its day on. The journal keeps what it was.
    errors: [not_found, wrong_state, insufficient_balance]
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
    quantity: ["How many tokens.", "2"]
    unitPrice: ["The price of one token.", "400"]
    localUnitPrice: ["The price in the second currency, if the position has one.", "372"]
    fee: ["The fee.", "0"]
    localFee: ["The fee in the second currency, if the position has one.", "0"]
    total: ["What the whole quantity cost or fetched before the fee, where that counts in place of `unitPrice`.", "800"]
    localTotal: ["The same in the second currency, in place of `localUnitPrice`.", "744"]
  Position:
    account: ["The account's name.", savings]
    token: ["The token's name.", BTC]
  PositionRequest:
    $like: [Position]
    account: ["The account's name. By default `default`.", savings]

  CorrectRequest:
    $like: [Values]
    id: ["The transaction's id.", "1"]
    reason: ["Why, in up to 1,000 characters.", price mistyped]
    void: ["True makes the transaction count for nothing. False restores it.", true]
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
    $like: [Position]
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
    id: ["The transaction's id.", "1"]
    date: ["The day on which it counts.", "2025-03-01"]
    key: ["Its key, or null.", trade-1]
    postedAt: ["When it was posted.", "2025-03-01T14:30:00Z"]
    voided: ["Whether it counts for nothing.", false]
    correctionCount: ["How often it has been corrected.", 1]
    corrections: ["The latest 100 corrections, oldest first, each with the values from then on."]
    original: ["Its first values, if it has been corrected."]
    reason: ["Why it was posted with `backdate`.", found on an old statement]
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
    $like: [Position]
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
  Field:
    field: ["The value's name.", amount]
    stored: ["What the snapshot has, unrounded.", "3"]
    expected: ["What the journal gives, unrounded.", "2"]
