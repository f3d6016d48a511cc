package dev.dibs.client.loop;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.client.api.StopReason;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A claimed job, from its claim until the server knows how it ended. */
public final class HeldJob {
  private final JsonNode json;
  private final long claimedAt = System.nanoTime();
  private volatile @Nullable StopReason stopReason;
  private volatile boolean endsElsewhere;
  private @Nullable Thread interruptible;
  private boolean begun;
  private boolean finished;
  private boolean cutOff;
  private long begunAt;
  private long cutOffAt;

  /** Only the thread that watches over the worker uses this. */
  long renewedAt = claimedAt;

  public HeldJob(JsonNode json) {
    this.json = json;
  }

  /** The job as a claim returns it. */
  public JsonNode json() {
    return json;
  }

  public String id() {
    return json.path("id").asText();
  }

  public String queue() {
    return json.path("queue").asText();
  }

  public String receipt() {
    return json.path("receipt").asText();
  }

  public Duration heldFor() {
    return Duration.ofNanos(System.nanoTime() - claimedAt);
  }

  public @Nullable StopReason stopReason() {
    return stopReason;
  }

  /** A lost claim outweighs every other reason, and a cancel gives way to every other. */
  public synchronized void stop(StopReason reason) {
    boolean lost = reason == StopReason.CLAIM_LOST;
    if (finished || (lost && endsElsewhere)) {
      return;
    }
    if (!cutOff && (reason == StopReason.TIMED_OUT || reason == StopReason.STOPPING)) {
      cutOff = true;
      cutOffAt = System.nanoTime();
    }
    if (stopReason != reason
        && (stopReason == null || stopReason == StopReason.CANCELLED || lost)) {
      stopReason = reason;
      if (interruptible != null) {
        interruptible.interrupt();
      }
    }
  }

  /** From now on a stop interrupts this thread; with null, none. */
  public synchronized void interruptOnStop(@Nullable Thread thread) {
    interruptible = thread;
    if (thread != null && stopReason != null) {
      thread.interrupt();
    }
  }

  /** The handler ends the job in a transaction of its own, so the claim's end is no loss. */
  public void markEndsElsewhere() {
    endsElsewhere = true;
  }

  public boolean endsElsewhere() {
    return endsElsewhere;
  }

  synchronized void begin() {
    begun = true;
    begunAt = System.nanoTime();
  }

  /** Returns true once: to its thread, or to the worker if that gave up on the thread first. */
  synchronized boolean finish() {
    boolean first = !finished;
    finished = true;
    return first;
  }

  synchronized boolean isRunning() {
    return begun && !finished;
  }

  synchronized Duration runningFor() {
    return Duration.ofNanos(begun ? System.nanoTime() - begunAt : 0);
  }

  synchronized boolean hasBeenCutOffFor(Duration time) {
    return cutOff && Duration.ofNanos(System.nanoTime() - cutOffAt).compareTo(time) >= 0;
  }
}
