package dev.dibs.client.loop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Retries;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Calls {@code heartbeat}, which has three uses: it renews leases, tells the server that tentative
 * jobs begin, and shows whether a claim is still held.
 */
final class Heartbeats {
  /** Even a long lease is renewed this often, because the reply is how a cancel arrives. */
  private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(1);

  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(5);

  private record Confirmation(List<HeldJob> jobs, CompletableFuture<Boolean> answered) {}

  private final @Nullable Duration chosenLease;
  private final PatientCalls calls;
  private final StopSignal stopSignal;
  private final Executor threads;
  private final Batcher<Confirmation> confirmations;
  private volatile boolean underWay;
  private volatile long notBefore = System.nanoTime();

  Heartbeats(Settings settings, PatientCalls calls, StopSignal stopSignal, Executor threads) {
    this.chosenLease = settings.lease();
    this.calls = calls;
    this.stopSignal = stopSignal;
    this.threads = threads;
    this.confirmations =
        new Batcher<>(1, threads, confirmation -> 0, Batcher.Pace.AT_ONCE, this::confirmAll);
  }

  /**
   * Renews every held job's lease, once any of them is due for it. Jobs that end quickly never are.
   */
  void renewIfDue(List<HeldJob> held) {
    long now = System.nanoTime();
    if (underWay
        || now - notBefore < 0
        || held.stream().noneMatch(job -> now - job.renewedAt >= intervalNanos(job))) {
      return;
    }
    held.forEach(job -> job.renewedAt = now);
    underWay = true;
    threads.execute(() -> renew(held.stream().filter(job -> !job.isAbandoned()).toList()));
  }

  /**
   * Tells the server that jobs are about to begin, and waits through any outage. Returns false if
   * the worker stopped first. If a claim is lost, its job has its stop reason.
   */
  boolean confirm(List<HeldJob> jobs) {
    Confirmation confirmation = new Confirmation(jobs, new CompletableFuture<>());
    confirmations.add(confirmation);
    return confirmation.answered().join();
  }

  /** Returns a claim for each job, in order, which says whether its receipt is still held. */
  JsonNode ask(List<HeldJob> jobs) {
    return calls.insist("heartbeat", request(jobs), failure -> false).path("claims");
  }

  private void confirmAll(List<Confirmation> batch) {
    List<HeldJob> jobs = batch.stream().flatMap(one -> one.jobs().stream()).toList();
    boolean answered = false;
    try {
      for (List<HeldJob> part : inCalls(jobs)) {
        ObjectNode request = request(part).put("begin", true);
        passOn(part, calls.insist("heartbeat", request, failure -> stopSignal.isStopping()));
      }
      answered = true;
    } catch (RuntimeException | Error failure) {
      // Caught here, since a batcher whose thread died would leave later jobs waiting for ever.
      if (!(failure instanceof DibsException call && PatientCalls.isOutage(call))) {
        stopSignal.die(failure);
      }
    } finally {
      for (Confirmation confirmation : batch) {
        confirmation.answered().complete(answered);
      }
    }
  }

  /**
   * How often to renew this job's lease. If the worker set no lease, the queue's is estimated with
   * this machine's clock. Should that clock be wrong, renewing every second still suits any lease
   * of 3 seconds or more.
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

  private void renew(List<HeldJob> held) {
    try {
      for (List<HeldJob> jobs : inCalls(held)) {
        passOn(jobs, calls.once("heartbeat", request(jobs), REPLY_TIMEOUT));
      }
    } catch (DibsException failure) {
      // Only a refused key ends the worker. After any other failure, the next beat is the retry.
      if (!Retries.isPassing(failure) && (failure.status() == 401 || failure.status() == 403)) {
        stopSignal.fail(failure);
      }
      notBefore = System.nanoTime() + failure.retryAfter().toNanos();
    } finally {
      underWay = false;
    }
  }

  private static List<List<HeldJob>> inCalls(List<HeldJob> jobs) {
    return IntStream.iterate(0, from -> from < jobs.size(), from -> from + Settings.MOST_JOBS)
        .mapToObj(from -> jobs.subList(from, Math.min(jobs.size(), from + Settings.MOST_JOBS)))
        .toList();
  }

  private static ObjectNode request(List<HeldJob> jobs) {
    ObjectNode request = Json.object();
    ArrayNode receipts = request.putArray("receipts");
    jobs.forEach(job -> receipts.add(job.receipt()));
    return request;
  }

  private static void passOn(List<HeldJob> jobs, JsonNode reply) {
    for (int i = 0; i < jobs.size(); i++) {
      JsonNode claim = reply.path("claims").path(i);
      if (!claim.path("held").asBoolean()) {
        jobs.get(i).stop(StopReason.CLAIM_LOST);
      } else if (claim.path("cancelRequested").asBoolean()) {
        jobs.get(i).stop(StopReason.CANCELLED);
      }
    }
  }
}
