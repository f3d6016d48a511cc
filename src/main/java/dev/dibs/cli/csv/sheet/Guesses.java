package dev.dibs.cli.csv.sheet;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds columns by the words in their titles, where no usual header names them. */
final class Guesses {
  private static final Set<String> SENT =
      words("sent sell sold input outgoing out debited debit from paid spent");
  private static final Set<String> RECEIVED =
      words("received buy bought output incoming in credited credit to");
  private static final Set<String> AMOUNTS = words("amount quantity qty price");
  private static final Set<String> UNITS = words("currency cur ccy asset coin token symbol ticker");
  private static final Set<String> DATES = words("date datum data timestamp");
  private static final Set<String> OTHER_DATES =
      words("settle settlement value valuta ex pay expiry expiration maturity report");
  private static final Set<String> TOKENS = words("ticker symbol isin");
  private static final Set<String> QUANTITIES = words("quantity qty");
  private static final Set<String> QUANTITY_HEADERS = words("baseamount quantità aantal stück");
  private static final Set<String> PRICES = words("price koers prezzo");
  private static final Set<String> CURRENCIES = words("currency valuta");

  private Guesses() {}

  /**
   * The one free column that may hold the field, if there is just one. "Limit price" is not the
   * price, so amounts are guessed only where a total will check them.
   */
  static List<Column> of(Field field, List<Column> free, boolean checked) {
    Predicate<Column> fits =
        switch (field) {
          case DATE -> c -> says(c, DATES) && !says(c, OTHER_DATES);
          case TOKEN -> c -> says(c, TOKENS) || c.title().equalsIgnoreCase("currency");
          case UNIT_PRICE -> c -> checked && says(c, PRICES) && !says(c, CURRENCIES);
          case QUANTITY ->
              c -> QUANTITY_HEADERS.contains(c.letters()) || (checked && says(c, QUANTITIES));
          case SENT -> c -> isLeg(c, SENT, AMOUNTS) || isWord(c, SENT);
          case RECEIVED -> c -> isLeg(c, RECEIVED, AMOUNTS) || isWord(c, RECEIVED);
          case SENT_CURRENCY -> c -> isLeg(c, SENT, UNITS);
          case RECEIVED_CURRENCY -> c -> isLeg(c, RECEIVED, UNITS);
          default -> c -> false;
        };
    List<Column> found = free.stream().filter(fits).toList();
    return found.size() == 1 ? found : List.of();
  }

  /**
   * The column with the currency of this one alone: "Currency (Fee)" or "Fee Currency" anywhere, or
   * its right neighbour if that has no title or one of several "Cur.".
   */
  static @Nullable Column companionOf(Column amount, List<Column> columns, int cellCount) {
    List<String> words = amount.words();
    boolean qualified = words.size() > 1 && AMOUNTS.contains(words.get(words.size() - 1));
    String stem = String.join("", qualified ? words.subList(0, words.size() - 1) : words);
    Column next = null;
    for (Column column : columns) {
      String letters = column.letters();
      if (isCurrencyOf(column, amount)
          || (!stem.isEmpty() && letters.equals(stem + "currency"))
          || (!stem.isEmpty() && letters.equals(amount.letters() + "currency"))) {
        return column;
      }
      next = column.index() == amount.index() + 1 ? column : next;
    }
    if (next == null) {
      return amount.index() + 1 < cellCount ? Column.of(amount.index() + 1, "") : null;
    }
    String title = next.title();
    boolean repeated = columns.stream().filter(c -> c.title().equals(title)).count() > 1;
    return repeated && isWord(next, UNITS) ? next : null;
  }

  static boolean isCurrencyOf(Column currency, Column amount) {
    return currency.letters().equals("currency")
        && Cells.words(currency.remark()).equals(Cells.words(amount.title()));
  }

  private static boolean isLeg(Column column, Set<String> directions, Set<String> nouns) {
    return column.words().size() == 2
        && says(column, directions)
        && says(column, nouns)
        && !says(column, PRICES);
  }

  private static boolean isWord(Column column, Set<String> words) {
    return column.words().size() == 1 && says(column, words);
  }

  private static boolean says(Column column, Set<String> words) {
    return !Collections.disjoint(column.words(), words);
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" ", -1));
  }
}
