package dev.dibs.bench.contender;

import dev.dibs.bench.Load;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One executor of one queue, on its own connection. It reads only the receipts of a reply. */
public final class Worker implements AutoCloseable {
  private static final String RECEIPT = "\"receipt\":\"";
  private static final int PATIENCE_SECONDS = 30;

  private final HttpConnection http;
  private final String claimStart;

  Worker(int port, String queue, int number) throws IOException {
    http = new HttpConnection(port);
    claimStart = "{\"queue\":\"" + queue + "\",\"executor\":\"worker-" + number + "\",\"limit\":";
  }

  public List<String> claim(int limit) throws IOException {
    return receipts(http.call("claim", claimStart + limit + "}"));
  }

  List<String> awaitJob() throws IOException {
    return receipts(http.call("claim", claimStart + "1,\"wait\":\"20s\"}"));
  }

  /** Completes the jobs, and claims up to {@code next} more in the same call. */
  public List<String> complete(List<String> receipts, int next) throws IOException {
    boolean batch = receipts.size() > 1;
    var request = new StringBuilder(128 + 80 * receipts.size()).append(batch ? "{\"jobs\":[" : "");
    for (String receipt : receipts) {
      request.append('{').append(RECEIPT).append(receipt).append("\"},");
    }
    request.setLength(request.length() - (batch ? 1 : 2));
    request.append(batch ? "]" : "");
    if (next > 0) {
      request.append(",\"next\":").append(claimStart).append(next).append('}');
    }
    return receipts(http.call(batch ? "complete-batch" : "complete", request.append('}')));
  }

  /** Works until {@code left}, which it shares with the other workers, is used up. */
  void drain(AtomicInteger left, int batch, Tenths.Watch watch) throws IOException {
    List<String> held = List.of();
    long lastJob = System.nanoTime();
    while (Load.secondsSince(lastJob) < PATIENCE_SECONDS) {
      int wanted = Load.take(left, batch);
      int finishing = held.size();
      if (finishing > 0) {
        held = complete(held, wanted);
        watch.add(finishing);
        lastJob = System.nanoTime();
      } else if (wanted > 0) {
        held = claim(wanted);
      } else {
        return;
      }
      left.addAndGet(wanted - held.size());
    }
    throw new IllegalStateException("no job for a long while, with " + left + " still to come");
  }

  @Override
  public void close() throws IOException {
    http.close();
  }

  private static List<String> receipts(String reply) {
    List<String> receipts = new ArrayList<>();
    for (int at = reply.indexOf(RECEIPT); at >= 0; at = reply.indexOf(RECEIPT, at)) {
      int start = at + RECEIPT.length();
      at = reply.indexOf('"', start);
      receipts.add(reply.substring(start, at));
    }
    return receipts;
  }
}
