package dev.dibs.cli.csv;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.DateCell;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.ImportOptions.DateOrder;
import dev.dibs.cli.csv.sheet.ImportOptions.DecimalMark;
import dev.dibs.cli.csv.sheet.NumberCell;
import dev.dibs.cli.csv.sheet.Row;
import dev.dibs.cli.csv.sheet.Sheet;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumSet;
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
  private final Set<DateOrder> possibleOrders = EnumSet.allOf(DateOrder.class);
  private boolean negativeQuantities;
  private boolean positiveFees;
  private boolean negativeFees;
  private int fewestCells = Integer.MAX_VALUE;
  private int fewestCellsAboveLast = Integer.MAX_VALUE;
  private long lastRow;

  private Conventions(ImportOptions options, char separator) {
    this.options = options;
    this.separator = separator;
  }

  static Conventions of(Sheet sheet, ImportOptions options) throws IOException {
    Conventions conventions = new Conventions(options, sheet.separator());
    RowKinds kinds = new RowKinds(options);
    sheet.forEachRow(
        row -> {
          conventions.lastRow = row.number();
          conventions.fewestCellsAboveLast = conventions.fewestCells;
          try {
            if (kinds.of(row) != RowKinds.Kind.OTHER) {
              conventions.learnFrom(row);
            }
          } catch (BadRow reportedWhenItIsRead) {
            // A bad row teaches nothing.
          }
        });
    return conventions;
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
    List<DateOrder> orders = plausibleOrders(cell, text);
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
    if (marksSeen.size() == 1) {
      return marksSeen.iterator().next();
    }
    return marksSeen.isEmpty() && separator == ',' && Cells.plain(text).contains(".")
        ? DecimalMark.POINT
        : null;
  }

  private void learnFrom(Row row) {
    fewestCells = Math.min(fewestCells, row.cells().size());
    DateCell date = DateCell.parse(row.dateAndTime());
    if (date != null) {
      possibleOrders.retainAll(date.readings().keySet());
    }
    NumberCell quantity = learnFromNumber(row.quantity());
    negativeQuantities |= quantity != null && quantity.negative();
    learnFromNumber(row.get(Field.UNIT_PRICE));
    learnFromNumber(row.get(Field.LOCAL_UNIT_PRICE));
    learnFromFee(row.get(Field.LOCAL_FEE));
    for (Column column : row.header().columnsOf(Field.FEE)) {
      learnFromFee(row.get(column));
    }
  }

  private void learnFromFee(String text) {
    NumberCell fee = learnFromNumber(text);
    if (fee != null && !fee.isZero()) {
      negativeFees |= fee.negative();
      positiveFees |= !fee.negative();
    }
  }

  private @Nullable NumberCell learnFromNumber(String text) {
    NumberCell number = text.isEmpty() ? null : NumberCell.parse(text);
    DecimalMark mark = number == null ? null : number.onlyMark();
    if (mark != null) {
      marksSeen.add(mark);
    }
    return number;
  }

  private static String lower(@Nullable Enum<?> value) {
    return String.valueOf(value).toLowerCase(Locale.ROOT);
  }
}
