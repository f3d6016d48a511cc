package dev.dibs.importer.post;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.call.Client;
import dev.dibs.importer.cell.BadRows;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.post.Lookalikes.Correction;
import dev.dibs.importer.read.SameDay;
import dev.dibs.importer.read.Sheet;
import dev.dibs.importer.read.SheetReader;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Side;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file of trades that has been checked whole, and what it changes in the ledger. */
public final class ImportPlan implements Closeable {
  private final PostOptions options;
  private final History history;
  private final ImportReport report;
  private final TradeSpool newTrades = new TradeSpool();
  private final BadRows badRows = new BadRows();
  private final Set<String> accounts = new LinkedHashSet<>();
  private final List<Correction> corrections = new ArrayList<>();
  private @Nullable Trade leaving;

  private ImportPlan(PostOptions options, History history, ImportReport report) throws IOException {
    this.options = options;
    this.history = history;
    this.report = report;
  }

  public static ImportPlan of(
      Sheet sheet,
      Format format,
      Set<Long> skipRows,
      PostOptions options,
      @Nullable Journal journal)
      throws IOException {
    ImportPlan plan =
        new ImportPlan(options, new History(journal), new ImportReport(sheet, format));
    try {
      plan.make(sheet, format, new SheetReader(sheet, format, skipRows, plan.report));
      plan.pointOutAccounts(journal);
      return plan;
    } catch (IOException | RuntimeException e) {
      plan.close();
      throw e;
    }
  }

  public ImportReport report() {
    return report;
  }

  long size() {
    return newTrades.size();
  }

  /** In the order in which the ledger can take them: a sale is voided before the buy it drew on. */
  List<Correction> corrections(boolean afterPosts) {
    List<Correction> voidings = new ArrayList<>(corrections);
    Collections.reverse(voidings);
    return Stream.concat(
            corrections.stream().filter(c -> c.terms() != null),
            voidings.stream().filter(c -> c.terms() == null))
        .filter(c -> c.afterPosts() == afterPosts)
        .toList();
  }

  String reasonForCorrections() {
    return Objects.requireNonNullElse(options.correct, "");
  }

  /** A transfer's arrival comes right after the side that leaves. */
  void forEachTrade(Consumer<Trade> visitor) throws IOException {
    newTrades.forEach(visitor);
  }

  @Override
  public void close() throws IOException {
    newTrades.close();
  }

  private void make(Sheet sheet, Format format, SheetReader reader) throws IOException {
    FileOrder order = new FileOrder(format, options);
    SameDay sameDay = new SameDay(report, badRows);
    try (TradeSpool trades = new TradeSpool();
        TradeSpool unknown = new TradeSpool()) {
      reader.forEachTrade(
          (trade, row) -> {
            order.see(trade);
            sameDay.see(trade);
            accounts.add(trade.position().account());
            trades.add(
                history.hasAccount(trade.position().account())
                    ? trade.withCells(row.cells())
                    : trade);
          });
      String layout = new Keys().layoutOf(sheet.titles(), format.value("id"));
      Keying keying = new Keying(history, options, layout, format.is("repeats", "skip"), report);
      Lookalikes lookalikes = new Lookalikes(history, options, layout, format, report, badRows);
      Planner planner =
          new Planner(
              history,
              lookalikes,
              options,
              order.direction() != 0,
              reader::isMoney,
              report,
              badRows);

      // Lookalikes can be sought only once every key is matched. New accounts have none.
      boolean known = accounts.stream().anyMatch(history::hasAccount);
      Consumer<Trade> play = trade -> add(planner.attempt(trade, planner::play));
      Consumer<Trade> keyed = known ? unknown::add : play;
      Consumer<Trade> joined =
          trade -> Optional.ofNullable(planner.attempt(trade, keying::key)).ifPresent(keyed);
      trades.forEachSorted(order.oldestFirst(), trade -> sameDay.pass(trade, joined));
      sameDay.flush(joined);
      lookalikes.find(unknown);
      if (known) {
        badRows.refuseIfAny(sheet.file().name());
      }
      lookalikes.forEachAbsent(unknown, play);
      planner.finish().forEach(holding -> report.position(holding.summary(history.isKnown())));
      badRows.refuseIfAny(sheet.file().name());
      if (leaving != null) {
        badRows.add(
            leaving.row(), "the ledger has only one side of this transfer. Void that first");
        badRows.refuseIfAny(sheet.file().name());
      }
      corrections.addAll(lookalikes.corrections());
      report.corrections(corrections.size());
    }
  }

  private void add(@Nullable Trade trade) {
    if (trade != null) {
      newTrades.add(trade);
      if (trade.terms().side() != Side.TRANSFER_IN) {
        report.planned(trade);
      }
      // Of two sides the second cancels the first, so one that is left over stands alone.
      leaving =
          !trade.terms().side().isTransfer()
              ? leaving
              : leaving == null ? trade : leaving.key().equals(trade.key()) ? null : leaving;
    }
  }

  /** A long list of accounts is read to its end only for a file that would add to it. */
  private void pointOutAccounts(@Nullable Journal journal) {
    Map<String, String> spellings = new HashMap<>();
    accounts.forEach(
        name -> pointOut(name, spellings.putIfAbsent(History.fold(name), name), "file"));
    if (journal == null || accounts.isEmpty()) {
      return;
    }
    boolean adds = !accounts.stream().allMatch(history::hasAccount);
    AtomicInteger seen = new AtomicInteger();
    journal.forEachAccount(
        held -> {
          String name = spellings.get(History.fold(held));
          if (name != null && !accounts.contains(held)) {
            pointOut(name, held, "ledger");
          }
          return adds || seen.incrementAndGet() < Client.PAGE_SIZE;
        });
  }

  private void pointOut(String account, @Nullable String other, String where) {
    if (other != null) {
      report.warn(
          "The account %s differs only in letter case from %s in the %s. They are separate accounts."
              .formatted(quote(account), quote(other), where));
    }
  }
}
