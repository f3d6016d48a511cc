package dev.dibs.cli.csv.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.kind.Entry;
import dev.dibs.cli.csv.kind.RowKinds.Kind;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Currencies;
import dev.dibs.cli.csv.sheet.DateCell;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.ImportOptions.DateOrder;
import dev.dibs.cli.csv.sheet.ImportOptions.DecimalMark;
import dev.dibs.cli.csv.sheet.NumberCell;
import dev.dibs.cli.csv.sheet.Row;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a file writes its numbers and dates, learnt from all of its trades before any is read: one
 * 25/03/2026 on the last row settles every 03/04/2026 above it.
 */
final class Conventions {
  private final ImportOptions options;
  private final char separator;
  private final Set<DecimalMark> marksSeen = EnumSet.noneOf(DecimalMark.class);

  /** From totals and from rows that are no trades. They count where the trades show no mark. */
  private final Set<DecimalMark> otherMarks = EnumSet.noneOf(DecimalMark.class);

  private final Set<String> signedWords = new HashSet<>();
  private final Set<DateOrder> possibleOrders = EnumSet.allOf(DateOrder.class);
  private boolean negativeQuantities;
  private boolean negativeTotals;
  private boolean paidWithoutSign;
  private boolean receivedWithoutSign;
  private boolean pounds;
  private int totalPlaces;
  private boolean positiveFees;
  private boolean negativeFees;
  private int fewestCells = Integer.MAX_VALUE;
  private int fewestCellsAboveLast = Integer.MAX_VALUE;
  private long lastRow;

  Conventions(ImportOptions options, char separator) {
    this.options = options;
    this.separator = separator;
  }

  /** Takes every row in turn. One that is bad, or no trade, comes as {@link Kind#OTHER}. */
  void learn(Entry entry, Kind kind) {
    lastRow = entry.row().number();
    fewestCellsAboveLast = fewestCells;
    if (kind.isTrade()) {
      learnFromTrade(entry);
    } else if (!kind.isSkipped() && kind != Kind.TAX) {
      learnDate(entry.row());
      NumberCell quantity = learnFromNumber(entry.quantity(), otherMarks);
      if (quantity != null && quantity.negative() && kind == Kind.WITHDRAWAL) {
        signedWords.add(entry.word());
      }
      entry
          .row()
          .header()
          .columnsOf(Field.FEE)
          .forEach(c -> learnFromNumber(entry.row().get(c), otherMarks));
    }
  }

  /** Whether withdrawals under this word have a minus, so that one with none may come in. */
  boolean isSigned(String word) {
    return signedWords.contains(word);
  }

  boolean hasNegativeTotals() {
    return negativeTotals;
  }

  /** Whether money both left and came in rows whose quantities have no minus. */
  boolean hasTotalsOfBothSigns() {
    return paidWithoutSign && receivedWithoutSign;
  }

  /** The most decimal places of any total. Many files drop the zeros at a number's end. */
  int totalPlaces() {
    return totalPlaces;
  }

  boolean hasPounds() {
    return pounds;
  }

  boolean hasNegativeQuantities() {
    return negativeQuantities;
  }

  /** Some brokers write every charge as money going out. */
  boolean writesFeesNegative() {
    return negativeFees && !positiveFees;
  }

  int fewestCells() {
    return fewestCells;
  }

  /** Whether it is the last row, starts like a trade, and stops before all the others do. */
  boolean stopsEarly(Row row) {
    return row.number() == lastRow
        && row.cells().size() < Math.min(row.header().width(), fewestCellsAboveLast)
        && DateCell.parse(row.get(Field.DATE)) != null;
  }

  /** The number's size, without its sign. */
  BigDecimal sizeOf(NumberCell number, String what, String text) {
    DecimalMark mark = options.decimal;
    if (mark == null) {
      mark = number.isAmbiguous() ? settledMark(text) : number.onlyMark();
      if (mark == null && number.isAmbiguous()) {
        throw new BadRow(
            "the %s %s is ambiguous. Use --decimal point if it is %s, or --decimal comma if it is %s"
                .formatted(what, quote(text), number.withPoint(), number.withComma()));
      }
    }
    BigDecimal size = number.sizeWith(mark == null ? DecimalMark.POINT : mark);
    if (size == null) {
      throw new BadRow(
          "the %s %s does not fit --decimal %s".formatted(what, quote(text), lower(mark)));
    }
    return size;
  }

  LocalDate dayOf(DateCell cell, String text) {
    Map<DateOrder, LocalDate> readings = cell.readings();
    DateOrder chosen = options.dateOrder;
    if (chosen != null) {
      LocalDate day = readings.get(chosen);
      if (day == null) {
        throw new BadRow("the date " + quote(text) + " does not fit --date-order " + lower(chosen));
      }
      return day;
    }
    LocalDate yearFirst = readings.get(DateOrder.YMD);
    if (yearFirst != null
        && yearFirst.equals(readings.get(DateOrder.DMY))
        && yearFirst.equals(readings.get(DateOrder.MDY))) {
      return yearFirst;
    }
    List<DateOrder> orders = plausibleOrders(cell, text);
    if (orders.isEmpty()) {
      throw new BadRow("the date " + quote(text) + " is not written as the trades' dates are");
    }
    LocalDate day = readings.get(orders.get(0));
    if (day != null && orders.stream().allMatch(order -> day.equals(readings.get(order)))) {
      return day;
    }
    throw new BadRow(
        "the date %s is ambiguous. Use %s"
            .formatted(
                quote(text),
                orders.stream()
                    .map(
                        order ->
                            "--date-order " + lower(order) + " if it is " + readings.get(order))
                    .collect(Collectors.joining(", or "))));
  }

  private List<DateOrder> plausibleOrders(DateCell cell, String text) {
    List<DateOrder> orders = new ArrayList<>();
    for (DateOrder order : DateOrder.values()) {
      // When the file contradicts itself, each date has to speak for itself.
      if (cell.readings().containsKey(order)
          && (possibleOrders.isEmpty() || possibleOrders.contains(order))) {
        orders.add(order);
      }
    }
    if (cell.dotted() && possibleOrders.contains(DateOrder.DMY)) {
      return List.of(DateOrder.DMY);
    }
    // A short year comes first in 26-04-03, but hardly ever in 26/04/03.
    if (orders.size() > 1 && text.contains("/")) {
      orders.remove(DateOrder.YMD);
    }
    return orders;
  }

  /** Those who write a decimal comma do not separate with commas, so 1.234 there is no thousand. */
  private @Nullable DecimalMark settledMark(String text) {
    Set<DecimalMark> marks = marksSeen.isEmpty() ? otherMarks : marksSeen;
    if (marks.size() == 1) {
      return marks.iterator().next();
    }
    return marksSeen.isEmpty() && separator == ',' && Cells.plain(text).contains(".")
        ? DecimalMark.POINT
        : null;
  }

  private void learnFromTrade(Entry entry) {
    Row row = entry.row();
    fewestCells = Math.min(fewestCells, row.cells().size());
    learnDate(row);
    NumberCell quantity = learnFromNumber(entry.quantity(), marksSeen);
    boolean minus = quantity != null && quantity.negative();
    negativeQuantities |= minus;
    NumberCell price = learnFromNumber(row.get(Field.UNIT_PRICE), marksSeen);
    learnUnit(row, row.header().columnOf(Field.UNIT_PRICE), price);
    learnFromNumber(row.get(Field.LOCAL_UNIT_PRICE), marksSeen);
    learnFromFee(row.get(Field.LOCAL_FEE));
    for (Column column : row.header().columnsOf(Field.FEE)) {
      learnUnit(row, column, learnFromFee(row.get(column)));
    }
    NumberCell total = learnFromNumber(entry.total(), otherMarks);
    learnUnit(row, row.header().columnOf(Field.TOTAL), total);
    if (total != null && !total.isZero()) {
      negativeTotals |= total.negative();
      paidWithoutSign |= !minus && total.negative();
      receivedWithoutSign |= !minus && !total.negative();
      for (DecimalMark mark : DecimalMark.values()) {
        BigDecimal size = total.sizeWith(mark);
        totalPlaces = Math.max(totalPlaces, size == null ? 0 : size.scale());
      }
    }
    pounds |=
        Currencies.isPounds(row.get(Field.CURRENCY))
            || Currencies.isPounds(row.get(Field.TOTAL_CURRENCY))
            || Currencies.isPounds(row.get(Field.FEE_CURRENCY));
  }

  private void learnDate(Row row) {
    DateCell date = DateCell.parse(row.dateAndTime());
    if (date != null) {
      possibleOrders.retainAll(date.readings().keySet());
    }
  }

  private void learnUnit(Row row, @Nullable Column column, @Nullable NumberCell number) {
    if (column != null && number != null && !pounds) {
      pounds =
          Currencies.isPounds(number.unit())
              || Currencies.isPounds(row.currencyOf(column))
              || Currencies.isPounds(column.remark());
    }
  }

  private @Nullable NumberCell learnFromFee(String text) {
    NumberCell fee = learnFromNumber(text, marksSeen);
    if (fee != null && !fee.isZero()) {
      negativeFees |= fee.negative();
      positiveFees |= !fee.negative();
    }
    return fee;
  }

  private static @Nullable NumberCell learnFromNumber(String text, Set<DecimalMark> marks) {
    NumberCell number = text.isEmpty() ? null : NumberCell.parse(text);
    DecimalMark mark = number == null ? null : number.onlyMark();
    if (mark != null) {
      marks.add(mark);
    }
    return number;
  }

  private static String lower(@Nullable Enum<?> value) {
    return String.valueOf(value).toLowerCase(Locale.ROOT);
  }
}
