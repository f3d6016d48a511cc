package dev.dibs.ledger;

import dev.dibs.api.Problem;
import dev.dibs.api.json.Page;
import dev.dibs.api.json.Values;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** The dates that the ledger can hold. */
public final class Days {
  public static final LocalDate FIRST = LocalDate.of(1, 1, 1);
  public static final LocalDate LAST = LocalDate.of(9999, 12, 31);

  private Days() {}

  public static void checkOrder(@Nullable LocalDate from, @Nullable LocalDate to) {
    if (from != null && to != null && from.isAfter(to)) {
      throw Problem.invalid("from", "must not be after to");
    }
  }

  public static LocalDate fromCursor(String text) {
    try {
      return Values.date(text);
    } catch (Problem malformed) {
      throw Page.badCursor();
    }
  }
}
