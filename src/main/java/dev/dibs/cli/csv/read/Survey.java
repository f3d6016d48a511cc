package dev.dibs.cli.csv.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.kind.Entries;
import dev.dibs.cli.csv.kind.Entry;
import dev.dibs.cli.csv.kind.Meaning;
import dev.dibs.cli.csv.kind.Money;
import dev.dibs.cli.csv.kind.RowKinds;
import dev.dibs.cli.csv.kind.RowKinds.Kind;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.BadRows;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Header;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.NumberCell;
import dev.dibs.cli.csv.sheet.Row;
import dev.dibs.cli.csv.sheet.Sheet;
import dev.dibs.cli.output.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a first pass over all rows shows. A file that cannot be read as it is gets one refusal, with
 * all that is missing.
 *
 * @param words the column that says what each row is, whether or not its header does
 * @param signed whether the signs of the quantities give the sides
 */
record Survey(
    Conventions conventions, Money money, Entries entries, @Nullable Column words, boolean signed) {
  private static final int SAMPLED_LINES = 1000;
  private static final int MOST_WORDS_IN_A_SIDE = 4;
  private static final int MOST_FAULTS = 20;

  static Survey of(Sheet sheet, ImportOptions options) throws IOException {
    Header header = sheet.header();
    boolean sideless = !header.has(Field.SIDE) && !header.hasLegs();
    Column words = sideless ? sideByContent(sheet) : header.columnOf(Field.SIDE);
    Money money = new Money(options);
    Entries entries = new Entries(header, options, money, words);
    Conventions conventions = new Conventions(options, sheet.separator());
    RowKinds kinds = new RowKinds(header, options, money, sideless);
    sheet.forEachRow(
        row -> {
          Entry entry = entries.of(row);
          Kind kind = kindOrOther(kinds, entry);
          conventions.learn(entry, kind);
          if (kind.isTrade() && entry.fault().isEmpty()) {
            money.learnTrade(entry.token(), Pricing.priceCurrency(entry, ""));
          } else if (kind == Kind.FREE || kind == Kind.WITHDRAWAL) {
            money.learnMove(entry.token());
          }
        });
    boolean signed =
        sideless && (options.signed || words == null || conventions.hasNegativeQuantities());
    Survey survey = new Survey(conventions, money, entries, words, signed);
    survey.check(sheet, options);
    return survey;
  }

  private static Kind kindOrOther(RowKinds kinds, Entry entry) {
    try {
      return kinds.of(entry);
    } catch (BadRow reportedWhenItIsRead) {
      return Kind.OTHER;
    }
  }

  /** The unused column in which most rows, and at least a third, say that they buy or sell. */
  private static @Nullable Column sideByContent(Sheet sheet) throws IOException {
    Header header = sheet.header();
    if (header.isNamed(Field.SIDE) && header.sideSetAside() == null) {
      return null;
    }
    List<Row> sample = new ArrayList<>();
    sheet.forEachRow(sheet.headerRow() + SAMPLED_LINES, sample::add);
    sample.removeIf(
        row -> header.has(Field.QUANTITY) && !RowKinds.isNonZero(row.get(Field.QUANTITY)));
    Column best = header.sideSetAside();
    long most = Math.max(0, sample.size() - 1) / 3;
    for (Column column : header.unused()) {
      long trades = sample.stream().filter(row -> saysTrade(row.get(column))).count();
      if (trades > most) {
        best = column;
        most = trades;
      }
    }
    return best;
  }

  /** A lone B or S may as well be a class of shares. */
  private static boolean saysTrade(String cell) {
    List<String> words = Cells.words(cell);
    return cell.length() > 1 && words.size() <= MOST_WORDS_IN_A_SIDE && Meaning.of(words).isTrade();
  }

  private void check(Sheet sheet, ImportOptions options) throws IOException {
    Header header = sheet.header();
    List<String> faults = new ArrayList<>(header.faults(options));
    Column total = header.columnOf(Field.TOTAL);
    if (signed && words == null && total != null && conventions.hasTotalsOfBothSigns()) {
      faults.add(
          "no column for the side, and the quantities do not show it, since money both leaves and comes. If a negative %s is a buy, use --column side=%s%s"
              .formatted(
                  quote(total.title()),
                  Cells.argument(total.title()),
                  options.signed ? " in place of --signed" : ""));
    } else if (signed && !options.signed && !conventions.hasNegativeQuantities()) {
      faults.add(
          "no column for the side. Name it with --column side=HEADER, or use --signed if every row is a buy");
    }
    if (faults.isEmpty()) {
      return;
    }
    Column price = header.columnOf(Field.UNIT_PRICE);
    if (total == null && price != null && price.words().equals(List.of("price"))) {
      faults.add(
          "no total shows whether %s is for one unit. If it is for the whole quantity, add --column total=%s"
              .formatted(quote(price.title()), Cells.argument(price.title())));
    }
    faults.addAll(flagsThatRowsNeed(sheet, options));
    List<String> titles = header.columns().stream().map(column -> quote(column.title())).toList();
    throw Failure.badInput(
        "%s, row %d is the header (%s):\n  %s"
            .formatted(
                sheet.file().name(),
                sheet.headerRow(),
                String.join(", ", titles),
                String.join("\n  ", faults)));
  }

  /** As far as the columns that are known can show them. */
  private List<String> flagsThatRowsNeed(Sheet sheet, ImportOptions options) throws IOException {
    Header header = sheet.header();
    RowKinds kinds = new RowKinds(header, options, money, signed);
    Times times = new Times(header, options, conventions);
    Map<String, String> needs = new LinkedHashMap<>();
    sheet.forEachRow(
        row -> {
          try {
            Entry entry = entries.of(row);
            if (!kinds.of(entry).isSkipped()) {
              times.of(row);
              NumberCell quantity = NumberCell.parse(entry.quantity());
              if (quantity != null) {
                conventions.sizeOf(quantity, "quantity", entry.quantity());
              }
            }
          } catch (BadRow e) {
            String remedy = BadRows.remedy(e.reason());
            if (!remedy.isEmpty() && needs.size() < MOST_FAULTS) {
              needs.putIfAbsent(remedy, "row " + row.number() + ": " + e.reason());
            }
          }
        });
    return List.copyOf(needs.values());
  }
}
