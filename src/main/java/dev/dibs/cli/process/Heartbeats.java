package dev.dibs.cli.process;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.call.Pause;
import dev.dibs.cli.output.Exit;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Renews all of a worker's claims in one call, and passes on what the server says of each. */
final class Heartbeats implements Runnable {
  private static final Duration STEP = Duration.ofMillis(25);
  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(10);

  /** Even a long lease is renewed this often, because the reply is how a cancel arrives. */
  private static final long LONGEST_INTERVAL_MILLIS = 1000;

  private final Collection<JobRun> running;
  private final @Nullable Duration chosenLease;
  private final RetryingCalls calls;
  private final StopSignal stopSignal;
  private volatile long intervalMillis = LONGEST_INTERVAL_MILLIS;
  private volatile boolean stopped;

  Heartbeats(
      Collection<JobRun> running,
      @Nullable Duration chosenLease,
      RetryingCalls calls,
      StopSignal stopSignal) {
    this.running = running;
    this.chosenLease = chosenLease;
    this.calls = calls;
    this.stopSignal = stopSignal;
  }

  /**
   * Sets the pace from a fresh claim. The queue's lease can only be estimated, with this machine's
   * clock; if that is wrong, the longest interval still suits any lease from 3 seconds.
   */
  void paceFor(JsonNode job) {
    Duration lease =
        chosenLease != null
            ? chosenLease
            : Duration.between(Instant.now(), Instant.parse(text(job, "leaseUntil")));
    boolean clockIsWrong = lease.toMillis() < -LONGEST_INTERVAL_MILLIS;
    intervalMillis =
        clockIsWrong
            ? LONGEST_INTERVAL_MILLIS
            : Math.min(LONGEST_INTERVAL_MILLIS, lease.toMillis() / 3);
  }

  void stop() {
    stopped = true;
  }

  @Override
  public void run() {
    long lastBeat = System.nanoTime();
    while (!stopped) {
      Pause.sleep(STEP);
      List<JobRun> runs = List.copyOf(running);
      if (runs.isEmpty()) {
        lastBeat = System.nanoTime();
      } else if (System.nanoTime() - lastBeat >= intervalMillis * 1_000_000) {
        lastBeat = System.nanoTime();
        beat(runs);
      }
    }
  }

  private void beat(List<JobRun> runs) {
    try {
      JsonNode request = object("receipts", runs.stream().map(JobRun::receipt).toList());
      JsonNode claims = calls.call("heartbeat", request, REPLY_TIMEOUT).path("claims");
      for (int i = 0; i < claims.size(); i++) {
        if (!claims.path(i).path("held").asBoolean()) {
          runs.get(i).stop(JobRun.Stop.CLAIM_LOST);
        } else if (claims.path(i).path("cancelRequested").asBoolean()) {
          runs.get(i).stop(JobRun.Stop.CANCELLED);
        }
      }
    } catch (CallFailure failure) {
      // After any other failure, the next beat is the retry.
      if (failure.exit() == Exit.DENIED) {
        stopSignal.fail(failure);
      }
    }
  }
}
