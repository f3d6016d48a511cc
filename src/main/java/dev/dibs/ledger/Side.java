package dev.dibs.ledger;

/** What a transaction does to its position. */
public enum Side {
  BUY,
  SELL,
  /** Tokens leave without a sale. */
  WITHDRAWAL,
  /** The amount changes, either way, and the cost stays. */
  SPLIT;

  public boolean hasPrices() {
    return this == BUY || this == SELL;
  }
}
