package dev.dibs.cli.csv;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.call.Client;
import dev.dibs.cli.csv.plan.FileOrder;
import dev.dibs.cli.csv.plan.History;
import dev.dibs.cli.csv.plan.Journal;
import dev.dibs.cli.csv.plan.Lookalikes;
import dev.dibs.cli.csv.plan.Lookalikes.Correction;
import dev.dibs.cli.csv.plan.Planner;
import dev.dibs.cli.csv.plan.SameDay;
import dev.dibs.cli.csv.plan.Trade;
import dev.dibs.cli.csv.plan.TradeSpool;
import dev.dibs.cli.csv.read.SheetReader;
import dev.dibs.cli.csv.sheet.BadRows;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.Sheet;
import dev.dibs.cli.input.TextFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file of trades that has been checked whole, and what it changes in the ledger. */
public final class ImportPlan implements Closeable {
  private final ImportOptions options;
  private final History history;
  private final ImportReport report;
  private final TradeSpool newTrades;
  private final BadRows badRows = new BadRows();
  private final Set<String> accounts = new LinkedHashSet<>();
  private final List<Correction> corrections = new ArrayList<>();
  private boolean needsNewerServer;

  private ImportPlan(Sheet sheet, ImportOptions options, @Nullable Journal journal)
      throws IOException {
    this.options = options;
    this.history = new History(journal);
    this.report = new ImportReport(sheet);
    this.newTrades = new TradeSpool();
  }

  /** With no journal, the file is checked only against itself. */
  public static ImportPlan of(TextFile file, ImportOptions options, @Nullable Journal journal)
      throws IOException {
    options.check();
    Sheet sheet = Sheet.find(file, options);
    ImportPlan plan = new ImportPlan(sheet, options, journal);
    try {
      plan.make(sheet);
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

  boolean needsNewerServer() {
    return needsNewerServer;
  }

  /** Voidings come last and newest first, so that a sale goes before the buy that it drew on. */
  List<Correction> corrections() {
    List<Correction> ordered = new ArrayList<>();
    corrections.stream().filter(correction -> correction.terms() != null).forEach(ordered::add);
    for (int i = corrections.size() - 1; i >= 0; i--) {
      if (corrections.get(i).terms() == null) {
        ordered.add(corrections.get(i));
      }
    }
    return ordered;
  }

  void forEachBatch(Consumer<List<Trade>> visitor) throws IOException {
    newTrades.forEachBatch(Client.PAGE_SIZE, visitor);
  }

  @Override
  public void close() throws IOException {
    newTrades.close();
  }

  private void make(Sheet sheet) throws IOException {
    String fileName = sheet.file().name();
    FileOrder order = new FileOrder(options);
    SameDay sameDay = new SameDay(report, badRows);
    try (TradeSpool trades = new TradeSpool();
        TradeSpool unknown = new TradeSpool()) {
      SheetReader reader = new SheetReader(sheet, options, report);
      report.sideByContent(reader.sideByContent());
      reader.forEachTrade(
          (trade, row) -> {
            order.see(trade);
            sameDay.see(trade);
            String account = trade.position().account();
            accounts.add(account);
            trades.add(history.hasAccount(account) ? trade.withCells(row.cells()) : trade);
          });
      Lookalikes lookalikes = new Lookalikes(history, options, report, badRows);
      Planner planner =
          new Planner(history, lookalikes, options, order.direction(), report, badRows);
      // Lookalikes can be sought only once every key is matched. New accounts have none.
      boolean known = accounts.stream().anyMatch(history::hasAccount);
      Consumer<Trade> keying =
          unkeyed -> {
            report.counted();
            Trade trade = planner.key(unkeyed);
            if (trade != null && known) {
              unknown.add(trade);
            } else if (trade != null) {
              add(planner.play(trade));
            }
          };
      trades.forEachSorted(order.oldestFirst(), trade -> sameDay.pass(trade, keying));
      sameDay.flush(keying);
      badRows.refuseIfAny(fileName);
      lookalikes.find(unknown);
      badRows.refuseIfAny(fileName);
      AtomicInteger place = new AtomicInteger();
      unknown.forEachBatch(
          Client.PAGE_SIZE,
          batch ->
              batch.forEach(
                  trade ->
                      add(
                          lookalikes.isPresent(place.getAndIncrement())
                              ? null
                              : planner.play(trade))));
      planner.finish().forEach(holding -> report.position(holding.summary(history.isKnown())));
      badRows.refuseIfAny(fileName);
      corrections.addAll(lookalikes.corrections());
      report.corrections(corrections.size());
      needsNewerServer |=
          corrections.stream().anyMatch(c -> c.terms() != null && c.terms().price().total());
    }
  }

  private void add(@Nullable Trade trade) {
    if (trade != null) {
      newTrades.add(trade);
      report.planned(trade);
      needsNewerServer |= trade.needsNewerServer();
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
