package dev.dibs.cli.call;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.JsonTrees;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Functions;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Retries;
import dev.dibs.client.wire.Sender;
import dev.dibs.client.wire.Transport;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The Java client as the commands use it. Someone is waiting, so a server that was never there
 * fails a call at once. Every failed call is a {@link CallFailure}.
 */
public final class Client extends Functions {
  public static final int PAGE_SIZE = 1000;

  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(90);
  private static final int TRIES_WHEN_BUSY = 5;

  /** About half a minute. */
  private static final int TRIES_THROUGH_A_RESTART = 25;

  private final Transport transport;
  private volatile boolean hasAnswered;

  public Client(String url, @Nullable String apiKey) {
    try {
      transport = new Transport(url, apiKey, Optional::empty);
    } catch (IllegalArgumentException e) {
      throw Failure.badInput(
          String.valueOf(e.getMessage()).replace("DIBS_URL takes", "DIBS_URL and --url take"));
    }
  }

  public String url() {
    return transport.url();
  }

  /** For a worker, which has its own rules for trying again. */
  public Sender sender() {
    return transport;
  }

  /** Tries again only when the server says that it was busy and wrote nothing. */
  @Override
  public JsonNode call(String function, JsonNode request) {
    return retrying(function, request, TRIES_WHEN_BUSY, failure -> Retries.isBusy(failure.code()));
  }

  /** For a call that is safe to repeat. It outlasts the restart of a server that was there. */
  public JsonNode callRepeatable(String function, JsonNode request) {
    return retrying(
        function,
        request,
        TRIES_THROUGH_A_RESTART,
        failure -> Retries.isPassing(failure) && hasAnswered);
  }

  /** Passes on the items of a list, page after page, for as long as the visitor returns true. */
  public void forEach(
      String function, ObjectNode request, String field, Predicate<JsonNode> visitor) {
    ObjectNode next = request.deepCopy();
    while (true) {
      JsonNode page = callRepeatable(function, next);
      for (JsonNode item : page.path(field)) {
        if (!visitor.test(item)) {
          return;
        }
      }
      if (!page.hasNonNull("cursor")) {
        return;
      }
      next.set("cursor", page.path("cursor"));
    }
  }

  @Override
  protected JsonNode toJson(Object value) {
    return JsonTrees.of(value);
  }

  private JsonNode retrying(
      String function, JsonNode request, int mostTries, Predicate<DibsException> worthRepeating) {
    try {
      JsonNode reply =
          Retries.run(
              () -> transport.send(function, request, REPLY_TIMEOUT),
              (failure, tries) -> {
                if (Retries.isBusy(failure.code())) {
                  hasAnswered = true;
                }
                return tries < mostTries && worthRepeating.test(failure);
              });
      hasAnswered = true;
      return Json.tree(reply);
    } catch (DibsException failure) {
      throw new CallFailure(failure);
    }
  }
}
