package dev.dibs.client.loop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.wire.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Renews all of a worker's claims in one call, and passes on what the server says of each. */
final class Heartbeats {
  /** Even a long lease is renewed this often, because the reply is how a cancel arrives. */
  private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(1);

  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(5);

  private final @Nullable Duration chosenLease;
  private final PatientCalls calls;
  private final StopSignal stopSignal;
  private final Executor threads;
  private volatile boolean underWay;
  private volatile long notBefore = System.nanoTime();

  Heartbeats(Settings settings, PatientCalls calls, StopSignal stopSignal, Executor threads) {
    this.chosenLease = settings.lease();
    this.calls = calls;
    this.stopSignal = stopSignal;
    this.threads = threads;
  }

  /** Starts a call if any job is due one. Jobs that come and go quickly never need it. */
  void renewIfDue(List<HeldJob> held) {
    long now = System.nanoTime();
    if (underWay
        || now - notBefore < 0
        || held.stream().noneMatch(job -> now - job.renewedAt >= intervalNanos(job))) {
      return;
    }
    held.forEach(job -> job.renewedAt = now);
    underWay = true;
    threads.execute(() -> renew(held));
  }

  /**
   * The queue's lease can only be estimated, with this machine's clock. If that is wrong, the
   * longest interval still suits any lease from 3 seconds.
   */
  private long intervalNanos(HeldJob job) {
    Duration lease = chosenLease;
    if (lease == null) {
      Instant claimedAt = Instant.now().minus(job.heldFor());
      lease = Duration.between(claimedAt, Instant.parse(job.json().path("leaseUntil").asText()));
    }
    Duration third = lease.dividedBy(3);
    boolean clockIsWrong = lease.plus(LONGEST_INTERVAL).isNegative();
    return (clockIsWrong || third.compareTo(LONGEST_INTERVAL) > 0 ? LONGEST_INTERVAL : third)
        .toNanos();
  }

  private void renew(List<HeldJob> jobs) {
    try {
      for (int from = 0; from < jobs.size(); from += Settings.MOST_JOBS) {
        beat(jobs.subList(from, Math.min(jobs.size(), from + Settings.MOST_JOBS)));
      }
    } catch (DibsException failure) {
      // After any other failure, the next beat is the retry.
      if (failure.status() == 401 || failure.status() == 403) {
        stopSignal.fail(failure);
      }
      notBefore = System.nanoTime() + failure.retryAfter().toNanos();
    } finally {
      underWay = false;
    }
  }

  private void beat(List<HeldJob> jobs) {
    ObjectNode request = Json.object();
    ArrayNode receipts = request.putArray("receipts");
    jobs.forEach(job -> receipts.add(job.receipt()));
    JsonNode claims = calls.once("heartbeat", request, REPLY_TIMEOUT).path("claims");
    for (int i = 0; i < claims.size(); i++) {
      if (!claims.path(i).path("held").asBoolean()) {
        jobs.get(i).stop(StopReason.CLAIM_LOST);
      } else if (claims.path(i).path("cancelRequested").asBoolean()) {
        jobs.get(i).stop(StopReason.CANCELLED);
      }
    }
  }
}
