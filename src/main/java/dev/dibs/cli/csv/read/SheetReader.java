package dev.dibs.cli.csv.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.kind.Entry;
import dev.dibs.cli.csv.kind.Meaning;
import dev.dibs.cli.csv.kind.RowKinds;
import dev.dibs.cli.csv.kind.RowKinds.Kind;
import dev.dibs.cli.csv.plan.Remarks;
import dev.dibs.cli.csv.plan.Trade;
import dev.dibs.cli.csv.plan.Trade.Side;
import dev.dibs.cli.csv.plan.Trade.When;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.BadRows;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.Row;
import dev.dibs.cli.csv.sheet.Sheet;
import java.io.IOException;
import java.time.LocalDate;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads all rows of a sheet as trades, or refuses it with all of its faults. */
public final class SheetReader {
  /** Stands in for a bad date, so that the row's other faults are found in the same run. */
  private static final When NO_TIME = new When(LocalDate.EPOCH, 0, 0);

  private final Sheet sheet;
  private final ImportOptions options;
  private final Remarks remarks;
  private final Survey survey;
  private final Conventions conventions;
  private final RowKinds kinds;
  private final Times times;
  private final Findings findings;
  private final TradeReader reader;
  private final BadRows badRows = new BadRows();

  public SheetReader(Sheet sheet, ImportOptions options, Remarks remarks) throws IOException {
    this.sheet = sheet;
    this.options = options;
    this.remarks = remarks;
    survey = Survey.of(sheet, options);
    conventions = survey.conventions();
    kinds = new RowKinds(sheet.header(), options, survey.money(), survey.signed());
    times = new Times(sheet.header(), options, conventions);
    findings = new Findings(sheet.header(), options, remarks);
    reader = new TradeReader(sheet.header(), options, conventions, survey.money(), findings);
  }

  /** The column that gave the sides, though its header does not say so. */
  public @Nullable Column sideByContent() {
    return survey.signed() || sheet.header().has(Field.SIDE) ? null : survey.words();
  }

  public void forEachTrade(BiConsumer<Trade, Row> visitor) throws IOException {
    boolean endsInMidLine = !sheet.file().endsWithLineBreak();
    sheet.forEachRow(
        row -> {
          try {
            if (endsInMidLine
                && conventions.stopsEarly(row)
                && !options.skipRows.contains(row.number())) {
              throw new BadRow("the file ends in the middle of it, as if it had been cut short");
            }
            read(row, visitor);
          } catch (BadRow e) {
            badRows.add(row.number(), e.reason());
          }
        });
    findings.conclude(badRows);
    badRows.refuseIfAny(sheet.file().name());
    int fewest = conventions.fewestCells();
    if (fewest != Integer.MAX_VALUE && fewest > sheet.header().cellCount()) {
      remarks.note(
          "Every trade has more cells than the header. The extra ones are empty, and were"
              + " ignored.");
    }
    if (conventions.writesFeesNegative()) {
      remarks.note("Every fee is written as negative, so they were read as charges.");
    }
    if (survey.signed() && !options.signed) {
      remarks.note("There is no side column, so negative quantities were read as sales.");
    }
  }

  private void read(Row row, BiConsumer<Trade, Row> visitor) {
    Entry entry = survey.entries().of(row);
    Kind kind = kinds.of(entry);
    if (kind == Kind.EXCHANGE) {
      reader.checkExchange(entry);
    }
    if (kind.isSkipped()) {
      remarks.skipped(row.number(), RowKinds.describe(entry));
      return;
    }
    checkWidth(row);
    When when = NO_TIME;
    try {
      when = times.of(row);
    } catch (BadRow e) {
      badRows.add(row.number(), e.reason());
    }
    for (Trade trade : reader.read(entry, kind, kinds.isChosen(entry), when)) {
      if (kind == Kind.SIGNED) {
        checkSign(entry, trade.terms().side());
      }
      visitor.accept(trade, row);
    }
  }

  private void checkSign(Entry entry, Side side) {
    Meaning meaning = kinds.meaningOf(entry);
    Column words = survey.words();
    boolean contradicts =
        (side == Side.BUY && meaning == Meaning.SELL)
            || (side == Side.SELL && meaning == Meaning.BUY);
    if (words != null && contradicts) {
      throw new BadRow(
          "its %s is %s, which the sign of its quantity is not. If that is a column of buys and sales, use --column side=%s%s. If it is not, add --column side="
              .formatted(
                  quote(words.title()),
                  quote(entry.word()),
                  Cells.argument(words.title()),
                  options.signed ? " in place of --signed" : ""));
    }
  }

  /** An unquoted 1,234 or 12,5 moves every cell after it into the next column. */
  private void checkWidth(Row row) {
    int width = row.header().width();
    int cells = row.cells().size();
    // A last column with no title is one that the header and every trade have a cell for.
    boolean untitled = cells == row.header().cellCount() && cells <= conventions.fewestCells();
    boolean shifted =
        cells > width
            && !untitled
            && (cells > Math.max(row.header().cellCount(), conventions.fewestCells())
                || row.cells().subList(width, cells).stream().anyMatch(cell -> !cell.isEmpty()));
    if (shifted) {
      throw new BadRow(
          "it has %d cells, but the header has %d. A value with the separator in it needs quotes"
              .formatted(cells, width));
    }
  }
}
