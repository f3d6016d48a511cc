package dev.dibs.cli.csv;

import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.call.Client;
import dev.dibs.cli.csv.plan.FileOrder;
import dev.dibs.cli.csv.plan.Journal;
import dev.dibs.cli.csv.plan.Ledger;
import dev.dibs.cli.csv.plan.Planner;
import dev.dibs.cli.csv.plan.Trade;
import dev.dibs.cli.csv.plan.TradeSpool;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.BadRows;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.Sheet;
import dev.dibs.cli.input.TextFile;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Progress;
import dev.dibs.cli.output.Terminal;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A file of trades that has been checked whole, and those of its trades that are new. */
public final class ImportPlan implements Closeable {
  private static final Pattern BATCH_ITEM = Pattern.compile("transactions\\[(\\d+)\\][.:]? ?");

  private final TradeSpool newTrades;
  private final ImportReport report;

  private ImportPlan(TradeSpool newTrades, ImportReport report) {
    this.newTrades = newTrades;
    this.report = report;
  }

  /** With no journal, the file is checked only against itself. */
  public static ImportPlan of(TextFile file, ImportOptions options, @Nullable Journal journal)
      throws IOException {
    if (options.oldestFirst && options.newestFirst) {
      throw Failure.badInput("give --oldest-first or --newest-first, not both");
    }
    Sheet sheet = Sheet.find(file, options);
    ImportPlan plan = new ImportPlan(new TradeSpool(), new ImportReport(sheet));
    try (TradeSpool trades = new TradeSpool()) {
      FileOrder order = plan.read(sheet, options, trades);
      plan.pickNew(file.name(), trades, order, journal);
      return plan;
    } catch (IOException | RuntimeException e) {
      plan.close();
      throw e;
    }
  }

  public ImportReport report() {
    return report;
  }

  public void post(Ledger ledger, Terminal terminal) throws IOException {
    try (Progress progress = new Progress(terminal, "Posting", newTrades.size())) {
      forEachBatch(
          batch -> {
            postBatch(ledger, batch);
            progress.advance(batch.size());
          });
    }
  }

  void forEachBatch(Consumer<List<Trade>> visitor) throws IOException {
    newTrades.forEachBatch(Client.PAGE_SIZE, visitor);
  }

  @Override
  public void close() throws IOException {
    newTrades.close();
  }

  private FileOrder read(Sheet sheet, ImportOptions options, TradeSpool trades) throws IOException {
    Conventions conventions = Conventions.of(sheet, options);
    checkSides(sheet, options, conventions);
    RowKinds kinds = new RowKinds(options);
    TradeReader reader = new TradeReader(sheet.header(), options, conventions);
    FileOrder order = new FileOrder(options);
    BadRows badRows = new BadRows();
    boolean endsInMidLine = !sheet.file().endsWithLineBreak();
    sheet.forEachRow(
        row -> {
          try {
            if (endsInMidLine && conventions.stopsEarly(row)) {
              throw new BadRow("the file ends in the middle of it, as if it had been cut short");
            }
            RowKinds.Kind kind = kinds.of(row);
            if (kind == RowKinds.Kind.OTHER) {
              report.skipped(row.number(), RowKinds.describe(row));
            } else {
              Trade trade = reader.read(row, kind);
              order.see(trade);
              trades.add(trade);
            }
          } catch (BadRow e) {
            badRows.add(row.number(), e.reason());
          }
        });
    badRows.refuseIfAny(sheet.file().name());
    if (trades.size() > 0 && conventions.fewestCells() > sheet.header().cellCount()) {
      report.note(
          "Every trade has more cells than the header. The extra ones are empty, and were"
              + " ignored.");
    }
    if (conventions.writesFeesNegative()) {
      report.note("Every fee is written as negative, so they were read as charges.");
    }
    return order;
  }

  private void checkSides(Sheet sheet, ImportOptions options, Conventions conventions) {
    if (sheet.header().has(Field.SIDE) || options.signed) {
      return;
    }
    if (!conventions.hasNegativeQuantities()) {
      throw Failure.badInput(
          "%s, row %d: no column for the side. Name it with --column side=HEADER, or use --signed if every row is a buy"
              .formatted(sheet.file().name(), sheet.headerRow()));
    }
    report.note("There is no side column, so negative quantities were read as sales.");
  }

  private void pickNew(
      String fileName, TradeSpool trades, FileOrder order, @Nullable Journal journal)
      throws IOException {
    Planner planner = new Planner(journal, order.direction());
    BadRows badRows = new BadRows();
    trades.forEachSorted(
        order.oldestFirst(),
        trade -> {
          try {
            Trade keyed = planner.plan(trade);
            report.planned(keyed);
            if (keyed != null) {
              newTrades.add(keyed);
            }
          } catch (BadRow e) {
            badRows.add(trade.row(), e.reason());
          }
        });
    badRows.refuseIfAny(fileName);
    planner.holdings().forEach(holding -> report.position(holding.summary(journal != null)));
    if (planner.hasAssumedOrder()) {
      report.note(
          "The dates do not show which way the file runs, so it was read oldest first."
              + " --newest-first reads it the other way.");
    }
  }

  private void postBatch(Ledger ledger, List<Trade> batch) {
    try {
      report.posted(ledger.post(batch));
    } catch (CallFailure failure) {
      Matcher item = BATCH_ITEM.matcher(failure.reason());
      String reason =
          item.replaceFirst(at -> "row " + batch.get(Integer.parseInt(at.group(1))).row() + ": ");
      throw new Failure(
          failure.exit(),
          "%s\nThe import stopped after posting %s. Running it again adds nothing twice."
              .formatted(reason, Terminal.count(report.postedSoFar(), "trade")));
    }
  }
}
