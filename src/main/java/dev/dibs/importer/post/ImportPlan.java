package dev.dibs.importer.post;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.call.Client;
import dev.dibs.cli.input.TextFile;
import dev.dibs.importer.format.FormatOptions;
import dev.dibs.importer.guess.Guess;
import dev.dibs.importer.read.FileOrder;
import dev.dibs.importer.read.Findings;
import dev.dibs.importer.read.SameDay;
import dev.dibs.importer.read.Sheet;
import dev.dibs.importer.read.SheetReader;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.TradeSpool;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A file that has been checked whole, and what it changes in the ledger. A file goes one way: to a
 * format, by the format to trades, and against the journal to this plan.
 */
public final class ImportPlan implements Closeable {
  /** A transfer's arrival comes right after the side that leaves. */
  final TradeSpool newTrades = new TradeSpool(trade -> false);

  final PostOptions options;
  private final History history;
  private final ImportReport report;
  private final Set<String> accounts = new LinkedHashSet<>();
  private @Nullable Trade leaving;

  /** Nothing is posted yet. With no journal, the file is checked only against itself. */
  public ImportPlan(
      TextFile file, FormatOptions reading, PostOptions options, @Nullable Journal journal)
      throws IOException {
    this.options = options;
    history = new History(journal);

    try (history;
        TradeSpool trades = new TradeSpool(t -> history.hasAccount(t.position().account()));
        TradeSpool unknown = new TradeSpool(trade -> true)) {
      options.check();
      Guess guess = Guess.of(file, reading);
      guess.refuseIfOpen();
      report = new ImportReport(guess.sheet(), guess.format());
      make(guess.sheet(), reading.skipRows, trades, unknown);
      pointOutAccounts(journal);
    } catch (IOException | RuntimeException e) {
      newTrades.close();
      throw e;
    }
  }

  public ImportReport report() {
    return report;
  }

  @Override
  public void close() throws IOException {
    newTrades.close();
  }

  private void make(Sheet sheet, Set<Long> skipRows, TradeSpool trades, TradeSpool unknown)
      throws IOException {
    Findings findings = report.findings;
    SheetReader reader = new SheetReader(sheet, report.format, findings);
    FileOrder order = new FileOrder();
    SameDay sameDay = new SameDay(findings);
    reader.forEachTrade(
        skipRows,
        trade -> {
          order.see(trade);
          sameDay.see(trade);
          accounts.add(trade.position().account());
          trades.sortIn(trade, () -> order.direction(options.direction(), report.format) < 0);
        });
    int direction = order.direction(options.direction(), report.format);
    String layout = Keys.layoutOf(sheet.titles(), report.format.value("id"));
    Keying keying = new Keying(history, options, report);
    Lookalikes lookalikes = new Lookalikes(history, options, layout, report);
    Planner planner =
        new Planner(history, options, lookalikes.corrections, direction != 0, reader, findings);

    // Lookalikes can be sought only once every key is matched. New accounts have none.
    boolean known = accounts.stream().anyMatch(history::hasAccount);
    Consumer<Trade> play = trade -> planner.attempt(trade, planner::play, this::add);
    Consumer<Trade> keyed = known ? unknown::add : play;
    Consumer<Trade> joined = trade -> planner.attempt(trade, t -> keying.key(t, layout), keyed);
    trades.forEachSorted(direction < 0, trade -> sameDay.pass(trade, joined));
    sameDay.flush(joined);
    if (known) {
      lookalikes.find(unknown);
      findings.refuseIfFaulty(sheet);
      unknown.forEach(
          (trade, place) -> {
            // A buy that an earlier run moved was only here to find the one that it replaces.
            boolean moved =
                trade.side() == Side.BUY && history.hasKey(trade.position(), trade.key());
            if (!lookalikes.present.get(place) && !moved) {
              play.accept(lookalikes.corrections.keyed(trade));
            }
          });
    }
    planner.finish().forEach(holding -> report.position(holding.summary(history.isKnown())));
    findings.refuseIfFaulty(sheet);
    if (leaving != null) {
      findings.fault(
          leaving.row(), "the ledger has only one side of this transfer. Void that first");
      findings.refuseIfFaulty(sheet);
    }
    report.corrections = lookalikes.corrections.inOrder();
  }

  private void add(Trade trade) {
    newTrades.add(trade);
    if (trade.side() != Side.TRANSFER_IN) {
      report.planned(trade);
    }
    if (trade.side().isTransfer()) {
      // Of two sides the second cancels the first, so one that is left over stands alone.
      leaving = leaving == null ? trade : leaving.key().equals(trade.key()) ? null : leaving;
    }
  }

  /** A long list of accounts is read to its end only for a file that would add to it. */
  private void pointOutAccounts(@Nullable Journal journal) {
    Map<String, String> spellings = new HashMap<>();
    accounts.forEach(
        name -> pointOut(name, spellings.putIfAbsent(History.fold(name), name), "file"));
    boolean adds = !accounts.stream().allMatch(history::hasAccount);
    AtomicInteger seen = new AtomicInteger();
    if (journal != null && !accounts.isEmpty()) {
      journal.forEachAccount(
          held -> {
            pointOut(
                accounts.contains(held) ? null : spellings.get(History.fold(held)), held, "ledger");
            return adds || seen.incrementAndGet() < Client.PAGE_SIZE;
          });
    }
  }

  private void pointOut(@Nullable String account, @Nullable String other, String where) {
    if (account != null && other != null) {
      report.warn(
          "The account %s differs only in letter case from %s in the %s. They are separate accounts."
              .formatted(quote(account), quote(other), where));
    }
  }
}
