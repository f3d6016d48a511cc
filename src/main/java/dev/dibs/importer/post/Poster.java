package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.Terminal.count;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.call.Client;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Progress;
import dev.dibs.cli.output.Terminal;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.post.Lookalikes.Correction;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Side;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a plan. A long file goes in a few streams at once, so that the command, the server
 * and the database all have work. Each position stays in one stream, which keeps its order.
 */
public final class Poster {
  private static final int STREAMS = 3;
  private static final int FEWEST_FOR_STREAMS = 10_000;
  private static final Pattern BATCH_ITEM = Pattern.compile("transactions\\[(\\d+)\\][.:]? ?");

  private final ImportPlan plan;
  private final Journal ledger;
  private final Map<Position, Batches> streamOf = new HashMap<>();
  private final List<Batches> streams = new ArrayList<>();
  private @Nullable Trade leaving;

  public Poster(ImportPlan plan, Journal ledger) {
    this.plan = plan;
    this.ledger = ledger;
  }

  public void post(Terminal terminal) throws IOException {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Progress progress = new Progress(terminal, "Posting", plan.size())) {
      Stream.generate(() -> new Batches(threads, progress))
          .limit(plan.size() < FEWEST_FOR_STREAMS ? 1 : STREAMS)
          .forEach(streams::add);
      plan.corrections(false).forEach(this::correct);
      plan.forEachTrade(this::add);
      drain();
      plan.corrections(true).forEach(this::correct);
    } catch (Failure failure) {
      streams.forEach(Batches::abandon);
      throw new Failure(
          failure.exit(),
          "%s\nThe import stopped after posting %s. Running it again adds nothing twice."
              .formatted(failure.reason(), count(plan.report().posted, "trade")));
    } finally {
      threads.shutdown();
    }
  }

  private void correct(Correction correction) {
    call(
        correction.row(), "correct-transaction", correction.toRequest(plan.reasonForCorrections()));
  }

  /** A batch holds no transfers, so each waits for all that goes before it. */
  private void add(Trade trade) {
    Trade out = leaving;
    leaving = trade.terms().side() == Side.TRANSFER_OUT ? trade : null;
    if (out != null) {
      drain();
      String reason = Cells.firstOf(out.labels().reason(), trade.labels().reason());
      ObjectNode request = out.toRequest().remove(List.of("account", "token", "side"));
      request.setAll(
          object("from", endOf(out), "to", endOf(trade), "received", trade.terms().quantity()));
      request.setAll(reason.isEmpty() ? object() : object("backdate", true, "reason", reason));
      plan.report().posted +=
          call(out.row(), "post-transfer", request).path("created").asBoolean() ? 1 : 0;
    } else if (leaving == null) {
      Batches next = streams.get(streamOf.size() % streams.size());
      streamOf.computeIfAbsent(trade.position(), unused -> next).add(trade);
    }
  }

  private static ObjectNode endOf(Trade side) {
    return object("account", side.position().account(), "token", side.position().token());
  }

  private JsonNode call(long row, String function, JsonNode request) {
    try {
      return ledger.write(function, request);
    } catch (CallFailure failure) {
      throw new Failure(failure.exit(), "row " + row + ": " + failure.reason());
    }
  }

  private void drain() {
    streams.forEach(Batches::send);
    streams.forEach(Batches::await);
  }

  /** Posts all or none, and returns how many were new. */
  private int postBatch(List<Trade> batch) {
    try {
      int created = 0;
      ObjectNode request = object("transactions", batch.stream().map(Trade::toRequest).toList());
      for (JsonNode reply : ledger.write("post-transaction-batch", request).path("transactions")) {
        created += reply.path("created").asBoolean() ? 1 : 0;
      }
      return created;
    } catch (CallFailure failure) {
      String reason =
          BATCH_ITEM
              .matcher(failure.reason())
              .replaceFirst(at -> "row " + batch.get(Integer.parseInt(at.group(1))).row() + ": ");
      if (failure.status() == 403 && batch.stream().anyMatch(t -> !t.labels().reason().isEmpty())) {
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
        plan.report().posted += created.join();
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
      plan.report().posted += created.exceptionally(alsoRefused -> 0).join();
    }
  }
}
