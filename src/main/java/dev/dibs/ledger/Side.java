package dev.dibs.ledger;

/** Whether a transaction adds to a position or takes from it. */
public enum Side {
  BUY,
  SELL
}
