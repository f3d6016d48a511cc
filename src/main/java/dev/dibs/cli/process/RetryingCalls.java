package dev.dibs.cli.process;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.call.Client;
import dev.dibs.cli.call.Pause;
import dev.dibs.cli.output.Terminal;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** A worker's calls. They outlast an outage, which is reported once however many calls meet it. */
final class RetryingCalls {
  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(20);

  private final Client client;
  private final Terminal terminal;
  private final AtomicBoolean down = new AtomicBoolean();

  RetryingCalls(Client client, Terminal terminal) {
    this.client = client;
    this.terminal = terminal;
  }

  /** Repeats the call until the server takes or refuses it, or until it is time to give up. */
  JsonNode insist(String function, JsonNode request, BooleanSupplier giveUp) {
    for (int failures = 1; ; failures++) {
      try {
        return call(function, request, REPLY_TIMEOUT);
      } catch (CallFailure failure) {
        if (!isOutage(failure) || giveUp.getAsBoolean()) {
          throw failure;
        }
        Pause.sleep(Pause.afterFailures(failures));
      }
    }
  }

  JsonNode call(String function, JsonNode request, Duration timeout) {
    try {
      JsonNode reply = client.callOnce(function, request, timeout);
      if (down.compareAndSet(true, false)) {
        terminal.note("dibs: the server is answering again");
      }
      return reply;
    } catch (CallFailure failure) {
      if (isOutage(failure) && down.compareAndSet(false, true)) {
        terminal.note("dibs: will keep trying: " + failure.reason());
      }
      throw failure;
    }
  }

  private static boolean isOutage(CallFailure failure) {
    return failure.isPassing() || failure.status() >= 500;
  }
}
