package dev.dibs.importer.guess;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Column;
import dev.dibs.importer.cell.NumberCell;
import dev.dibs.importer.read.Entries.Entry;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds, in a column that a guess would ignore, a sign that a row is not the trade it seems. */
final class Doubts {
  /** "Good till cancelled" and "immediate or cancel" are only kinds of order. */
  private static final Pattern UNDONE =
      Pattern.compile(
          "(?<!till |til |until |or )\\b(cancel(l?ed|l?ation)?|rejected|reversal|reversed|void(ed)?"
              + "|failed|expired|pending|unfilled|storn(o|iert)|annul(é|ée|ado|ada)|makuler\\w*|geannuleerd)\\b");

  private static final Pattern CONTRACT =
      Pattern.compile("(equity|stock|index|future)?(options?|opt|futures?|fut|call|put)");
  private static final List<String> STATES = Cells.list("status state");
  private static final List<String> NO = Cells.list("no n false nein non nej nee");

  private Doubts() {}

  /** The question that the row's cell raises, or null if it raises none. */
  static @Nullable String about(Entry entry, Column column, String name) {
    String cell = entry.row().get(column);
    String reason = NumberCell.isFilled(cell) ? reason(entry, column, cell) : null;
    return reason == null
        ? null
        : "row %d: %s is %s, so %s. To give each of its words a meaning, use --column status=%s, or leave rows out with --skip-rows. If it is nothing to the books, use --column ignore=%5$s"
            .formatted(
                entry.row().number(), quote(name), quote(cell), reason, Cells.argument(name));
  }

  private static @Nullable String reason(Entry entry, Column column, String cell) {
    List<String> title = column.words();
    List<String> words = Cells.words(cell);
    String letters = String.join("", words);
    boolean state = !title.isEmpty() && STATES.contains(title.get(title.size() - 1));
    if (saysUndone(words)
        || (saysUndone(title) && !NO.contains(letters))
        || (state && !Words.isDone(cell))) {
      return "the row may not have taken effect";
    } else if (!CONTRACT.matcher(letters).matches() || cell.equalsIgnoreCase(entry.token())) {
      return null;
    } else if (!Cells.hasDigit(entry.token())) {
      return "it seems to be a contract under the name of " + entry.token() + " itself";
    }
    return NumberCell.isFilled(entry.total().text())
        ? null
        : "it seems to be a contract, whose size only a total would show";
  }

  private static boolean saysUndone(List<String> words) {
    return UNDONE.matcher(String.join(" ", words)).find();
  }
}
