package dev.dibs.importer.guess;

import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Column;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.cell.NumberCell;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.format.Meaning;
import dev.dibs.importer.read.Entries;
import dev.dibs.importer.read.Entries.Entry;
import dev.dibs.importer.read.Layout;
import dev.dibs.importer.read.Sheet;
import dev.dibs.importer.read.Sheet.Row;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One pass over all rows, for what a format may leave to the file. */
final class Survey {
  private static final int MOST_KINDS = 2000;
  private static final int SAMPLE = 500;
  private static final Pattern OPTION =
      Pattern.compile(
          "(?i)\\d.* (call|put)\\b.*\\d|\\b(call|put) .*\\d+[/.-]\\d+[/.-]\\d|[a-z] *\\d{6}[cp]\\d{8}\\b");
  private static final List<Field> NUMBERS =
      List.of(
          Field.QUANTITY,
          Field.UNIT_PRICE,
          Field.TOTAL,
          Field.FEE,
          Field.EXCHANGE_RATE,
          Field.SENT,
          Field.RECEIVED,
          Field.LOCAL_UNIT_PRICE,
          Field.LOCAL_TOTAL,
          Field.LOCAL_FEE);
  private static final List<Field> CURRENCIES =
      List.of(Field.CURRENCY, Field.TOTAL_CURRENCY, Field.FEE_CURRENCY);

  /** The rows with one text in the side column. */
  static final class Kind {
    /** The first that says most: one that moves a token, if there is any. */
    Entry example;

    /** What the format, or else the plain words, say of the example. */
    @Nullable Meaning meaning;

    boolean listed;
    boolean moves;

    /** The first buy or sale with each sign of the quantity, and of the total. */
    final Map<Field, Map<Boolean, Long>> signs = new EnumMap<>(Field.class);

    /** The first buy or sale of an option that has no total. */
    @Nullable Entry unsized;

    Kind(Entry example) {
      this.example = example;
    }
  }

  final Forms forms = new Forms();
  final Map<String, Kind> kinds = new LinkedHashMap<>();

  /** The kinds, such as Dividend, of which some rows plainly move only money. */
  final Set<String> payouts = new HashSet<>();

  final Map<String, Entry> statuses = new LinkedHashMap<>();

  /** The columns that no field names, with the first trade that has a number in each. */
  final Map<Column, Row> numbers = new LinkedHashMap<>();

  /** Those of them whose words put a row in doubt, with the question about the first. */
  final Map<Column, String> doubts = new LinkedHashMap<>();

  final Map<Row, Meaning> sample = new LinkedHashMap<>();
  final Set<String> traded = new HashSet<>();
  final Set<String> moved = new HashSet<>();
  final Set<String> units = new HashSet<>();
  final Set<Boolean> totalSigns = new HashSet<>();
  boolean negativeQuantities;
  boolean otherWords;
  boolean pairs;
  boolean fees;
  @Nullable Column optionColumn;

  private final Layout layout;
  private final Entries entries;
  private final boolean guessing;
  private final List<Column> unknown;
  private final Map<String, String> patterns = new HashMap<>();
  private int sampledWithFees;

  Survey(Sheet sheet, Format format, Set<Long> skipRows, boolean guessing) throws IOException {
    this.guessing = guessing;
    layout = new Layout(format, sheet.columns());
    entries = new Entries(format, layout);
    unknown = layout.unknown();
    Predicate<Row> end = entries.end();
    sheet.forEachRow(
        row -> {
          Entry entry = entries.of(row);
          if (!end.test(row) && !skipRows.contains(row.number()) && !entries.isAside(entry)) {
            see(entry);
          }
          return !end.test(row);
        });
  }

  private void see(Entry entry) {
    Row row = entry.row();
    forms.seeDate(row, layout.get(Field.DATE, row));
    String status = Cells.spaced(layout.get(Field.STATUS, row));
    Meaning state = entries.stateOf(row);
    if (state == Meaning.SKIP || entries.isUnfilled(entry)) {
      return;
    } else if (state != Meaning.DONE && statuses.size() < MOST_KINDS) {
      statuses.putIfAbsent(status, entry);
    }
    boolean moves = entry.hasQuantity() && !entries.isMoney(entry.token());
    Meaning meaning = meaningOf(entry, moves);
    boolean trades = meaning != null && meaning.isTrade();
    boolean read = trades || meaning == Meaning.FEE || (moves && meaning != Meaning.SKIP);
    boolean hadFees = seeNumbers(row, read);
    if (read) {
      (trades ? traded : moved).add(entry.token().toUpperCase(Locale.ROOT));
      pairs |= !entry.money().isEmpty() || !entry.fault().isEmpty();
      units.add(Currencies.code(entry.money()));
      CURRENCIES.forEach(field -> units.add(Currencies.code(layout.get(field, row))));
      fees |= hadFees;
      boolean telling = seeUnknown(entry, trades);
      if (trades
          && entry.hasQuantity()
          && (telling || sample.size() < SAMPLE || (hadFees && sampledWithFees++ < SAMPLE))) {
        sample.put(row, Objects.requireNonNull(meaning));
      }
    }
  }

  private @Nullable Meaning meaningOf(Entry entry, boolean moves) {
    Meaning listed = entries.meaningOf(entry);
    if (patterns.size() > MOST_KINDS) {
      patterns.clear();
    }
    String pattern =
        patterns.computeIfAbsent(entry.kind(), Words::patternOf).toLowerCase(Locale.ROOT);
    if (guessing && !entry.hasQuantity() && Words.meaningOf(entry.kind()) == Meaning.MONEY) {
      payouts.add(pattern);
    }
    String name = listed == null ? pattern : pattern + "\n" + listed;
    Kind kind = kinds.get(name);
    if (kind == null
        || (moves && !kind.moves)
        || (!kind.moves
            && !entries.isMoney(entry.token())
            && entries.isMoney(kind.example.token()))) {
      kind = new Kind(entry);
      kind.moves = moves;
      kind.listed = listed != null;
      kind.meaning = listed == null && guessing ? Words.meaningOf(entry.kind()) : listed;
      if (kinds.size() < MOST_KINDS || kinds.containsKey(name)) {
        kinds.put(name, kind);
      }
    }
    if (!kind.listed && moves && (kind.meaning == Meaning.BUY || kind.meaning == Meaning.SELL)) {
      // A buy of a negative quantity is refused whatever the other rows have.
      seeSign(
          kind, Field.QUANTITY, kind.meaning == Meaning.SELL ? entry.quantity() : "", entry.row());
      seeSign(kind, Field.TOTAL, entry.total().text(), entry.row());
      if (kind.unsized == null
          && !NumberCell.isFilled(entry.total().text())
          && Cells.hasDigit(entry.token())
          && isOption(entry.token())) {
        kind.unsized = entry;
      }
    }
    return kind.meaning;
  }

  private static boolean isOption(String text) {
    return text.length() < 200 && OPTION.matcher(text).find();
  }

  private static void seeSign(Kind kind, Field field, String text, Row row) {
    NumberCell number = NumberCell.parse(text);
    if (number != null && !number.isZero()) {
      kind.signs
          .computeIfAbsent(field, first -> new LinkedHashMap<>())
          .putIfAbsent(number.negative(), row.number());
    }
  }

  /** Returns whether the row has a fee. */
  private boolean seeNumbers(Row row, boolean read) {
    boolean fee = false;
    for (Field field : NUMBERS) {
      for (Layout.Source source : layout.sources(field)) {
        Layout.Value value = layout.value(source, row);
        NumberCell number = value.text().isEmpty() ? null : NumberCell.parse(value.text());
        if (number != null) {
          forms.seeNumber(row, value.text(), number, read);
        }
        if (number != null && read && !number.isZero()) {
          units.add(Currencies.code(Cells.firstOf(number.unit(), value.currency())));
          fee |= field == Field.FEE;
          negativeQuantities |= field == Field.QUANTITY && number.negative();
          if (field == Field.TOTAL) {
            totalSigns.add(number.negative());
          }
        }
      }
    }
    return fee;
  }

  /** Returns whether the row is the first with a number in one of them. */
  private boolean seeUnknown(Entry entry, boolean trades) {
    boolean first = false;
    for (Column column : unknown) {
      String cell = entry.row().get(column);
      if (guessing && !cell.isEmpty()) {
        doubts.computeIfAbsent(column, c -> Doubts.about(entry, c, layout.nameOf(c)));
      }
      NumberCell number =
          Titles.holdsNoAmounts(column) || !Cells.hasDigit(cell) ? null : NumberCell.parse(cell);
      String unit = number == null ? "" : number.unit();
      if (number != null
          && (unit.isEmpty() || Currencies.isCurrency(unit) || unit.equals(entry.token()))) {
        forms.seeNumber(entry.row(), cell, number, false);
        first |= !number.isZero() && numbers.putIfAbsent(column, entry.row()) == null;
      } else if (guessing && !Cells.isNothing(cell)) {
        otherWords = true;
        boolean option = trades && isOption(cell) && !Cells.hasDigit(entry.token());
        optionColumn = option ? column : optionColumn;
      }
    }
    return first;
  }
}
