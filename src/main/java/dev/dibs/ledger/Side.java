package dev.dibs.ledger;

/** What a transaction does to its position. */
public enum Side {
  BUY,
  SELL,
  /** Tokens leave without a sale. */
  WITHDRAWAL,
  /** The amount changes, either way, and the cost stays. */
  SPLIT,
  /** The side of a transfer that sends tokens with their cost. Only post-transfer makes one. */
  TRANSFER_OUT,
  /** The side that receives them. */
  TRANSFER_IN;

  public boolean isTransfer() {
    return this == TRANSFER_OUT || this == TRANSFER_IN;
  }

  public boolean hasPrices() {
    return this == BUY || this == SELL;
  }
}
