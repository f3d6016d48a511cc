package dev.dibs.cli.csv.kind;

import dev.dibs.cli.csv.sheet.Row;

/**
 * A row in one shape, whether it has a token, a pair or two legs. Amounts are still text.
 *
 * @param word what the row calls itself, such as Buy or Dividend
 * @param quote the money of its pair or leg; may be empty
 * @param fault why it cannot be posted, should it turn out to be a trade; may be empty
 */
public record Entry(
    Row row,
    String word,
    String token,
    String quantity,
    String total,
    String quote,
    Flow flow,
    String fault) {
  /** What its legs show. */
  public enum Flow {
    NO_LEGS,
    BOUGHT,
    SOLD,
    CAME,
    LEFT,
    ONLY_MONEY
  }
}
