package dev.dibs.ledger;

import dev.dibs.api.Problem;
import dev.dibs.api.json.Page;
import dev.dibs.api.json.Values;
import java.time.LocalDate;

/** The dates that the ledger can hold. */
public final class Days {
  public static final LocalDate FIRST = LocalDate.of(1, 1, 1);
  public static final LocalDate LAST = LocalDate.of(9999, 12, 31);

  private Days() {}

  public static LocalDate fromCursor(String text) {
    try {
      return Values.date(text);
    } catch (Problem malformed) {
      throw Page.badCursor();
    }
  }
}
