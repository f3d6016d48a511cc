package dev.dibs.client.loop;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.wire.Retries;
import dev.dibs.client.wire.Sender;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A worker's calls. They outlast an outage, which is logged once however many calls meet it. */
public final class PatientCalls {
  public static final Duration REPLY_TIMEOUT = Duration.ofSeconds(20);

  private final Sender sender;
  private final Consumer<String> log;
  private final AtomicBoolean down = new AtomicBoolean();

  public PatientCalls(Sender sender, Consumer<String> log) {
    this.sender = sender;
    this.log = log;
  }

  public static boolean isOutage(DibsException failure) {
    return Retries.isPassing(failure) || failure.status() >= 500;
  }

  public static boolean isClaimLost(DibsException failure) {
    return failure.code().equals("claim_lost");
  }

  /** Repeats the call until the server takes or refuses it, or until it is time to give up. */
  public JsonNode insist(String function, JsonNode request, Predicate<DibsException> giveUp) {
    return Retries.run(
        () -> once(function, request, REPLY_TIMEOUT),
        (failure, tries) -> isOutage(failure) && !giveUp.test(failure));
  }

  public JsonNode once(String function, JsonNode request, Duration timeout) {
    try {
      JsonNode reply = sender.send(function, request, timeout);
      if (down.compareAndSet(true, false)) {
        log.accept("the server is answering again");
      }
      return reply;
    } catch (DibsException failure) {
      if (isOutage(failure) && down.compareAndSet(false, true)) {
        log.accept(
            "will keep trying: "
                + (failure.status() == 0 ? failure.detail() : failure.getMessage()));
      }
      throw failure;
    }
  }
}
