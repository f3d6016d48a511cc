package dev.dibs.cli.csv;

import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.call.Client;
import dev.dibs.cli.csv.plan.Ledger;
import dev.dibs.cli.csv.plan.Lookalikes.Correction;
import dev.dibs.cli.csv.plan.Trade;
import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Progress;
import dev.dibs.cli.output.Terminal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Carries out a plan. A long file goes in a few streams at once, so that the command, the server
 * and the database all have work. Each position stays in one stream, which keeps its order.
 */
public final class Poster {
  private static final int STREAMS = 3;
  private static final int FEWEST_FOR_STREAMS = 10_000;
  private static final Pattern BATCH_ITEM = Pattern.compile("transactions\\[(\\d+)\\][.:]? ?");
  private static final Pattern UNKNOWN_TO_OLDER_SERVERS =
      Pattern.compile("\\.(side|total|localTotal|backdate|reason)\\b|unitPrice:? is required");
  private static final String UPGRADE =
      "The file needs totals, withdrawals, splits or backdating, and this server is from before"
          + " them. Upgrade the server.";

  private final ImportPlan plan;
  private final Ledger ledger;

  public Poster(ImportPlan plan, Ledger ledger) {
    this.plan = plan;
    this.ledger = ledger;
  }

  public void post(String reasonForCorrections, Terminal terminal) throws IOException {
    if (plan.needsNewerServer() && ledger.isOutdated()) {
      throw new Failure(Exit.REFUSED, "nothing was posted. " + UPGRADE);
    }
    correct(reasonForCorrections);
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Progress progress = new Progress(terminal, "Posting", plan.size())) {
      List<Batches> streams =
          Stream.generate(() -> new Batches(threads, progress))
              .limit(plan.size() < FEWEST_FOR_STREAMS ? 1 : STREAMS)
              .toList();
      try {
        send(streams);
      } catch (Failure failure) {
        streams.forEach(Batches::abandon);
        throw new Failure(
            failure.exit(),
            "%s\nThe import stopped after posting %s. Running it again adds nothing twice."
                .formatted(failure.reason(), Terminal.count(plan.report().postedSoFar(), "trade")));
      }
    } finally {
      threads.shutdown();
    }
  }

  private void correct(String reason) {
    long done = 0;
    for (Correction correction : plan.corrections()) {
      try {
        ledger.correct(correction.toRequest(reason));
        done++;
      } catch (CallFailure failure) {
        throw new Failure(
            failure.exit(),
            "row %d: %s\nThe import stopped after %s. Running it again adds nothing twice."
                .formatted(correction.row(), failure.reason(), Terminal.count(done, "correction")));
      }
    }
  }

  private void send(List<Batches> streams) throws IOException {
    Map<Position, Batches> streamOf = new HashMap<>();
    plan.forEachBatch(
        trades -> {
          for (Trade trade : trades) {
            Batches next = streams.get(streamOf.size() % streams.size());
            streamOf.computeIfAbsent(trade.position(), unused -> next).add(trade);
          }
        });
    streams.forEach(Batches::send);
    streams.forEach(Batches::await);
  }

  private int postBatch(List<Trade> batch) {
    try {
      return ledger.post(batch);
    } catch (CallFailure failure) {
      Matcher item = BATCH_ITEM.matcher(failure.reason());
      String reason =
          item.replaceFirst(at -> "row " + batch.get(Integer.parseInt(at.group(1))).row() + ": ");
      if (failure.status() == 400
          && plan.needsNewerServer()
          && UNKNOWN_TO_OLDER_SERVERS.matcher(failure.detail()).find()) {
        reason += "\n" + UPGRADE;
      } else if (failure.status() == 403
          && batch.stream().anyMatch(t -> !t.origin().reason().isEmpty())) {
        reason +=
            "\nBackdating needs admin, and so does keeping the reasons of an export, which --column reason= leaves out.";
      }
      throw new Failure(failure.exit(), reason);
    }
  }

  /** One stream. Its next batch is filled while the last is on its way. */
  private final class Batches {
    private final ExecutorService threads;
    private final Progress progress;
    private List<Trade> filling = new ArrayList<>();
    private CompletableFuture<Integer> created = CompletableFuture.completedFuture(0);
    private int onTheWay;

    Batches(ExecutorService threads, Progress progress) {
      this.threads = threads;
      this.progress = progress;
    }

    void add(Trade trade) {
      filling.add(trade);
      if (filling.size() == Client.PAGE_SIZE) {
        send();
      }
    }

    void send() {
      await();
      List<Trade> batch = filling;
      if (!batch.isEmpty()) {
        filling = new ArrayList<>();
        onTheWay = batch.size();
        created = CompletableFuture.supplyAsync(() -> postBatch(batch), threads);
      }
    }

    void await() {
      try {
        plan.report().posted(created.join());
        progress.advance(onTheWay);
      } catch (CompletionException e) {
        throw e.getCause() instanceof Failure failure ? failure : e;
      } finally {
        created = CompletableFuture.completedFuture(0);
        onTheWay = 0;
      }
    }

    /** Waits for the batch on its way, so that the count of what was posted is right. */
    void abandon() {
      plan.report().posted(created.exceptionally(alsoRefused -> 0).join());
    }
  }
}
