package dev.dibs.fault;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.fault.check.History;
import dev.dibs.testing.Reply;
import dev.dibs.testing.process.Instance;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Repeats a request, unchanged, on instances chosen at random until it has a definite answer. */
public final class RetryingClient {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final Deployment cluster;
  private final History history;
  private final boolean prefersOne;

  RetryingClient(Deployment cluster, History history) {
    this(cluster, history, false);
  }

  private RetryingClient(Deployment cluster, History history, boolean prefersOne) {
    this.prefersOne = prefersOne;
    this.cluster = cluster;
    this.history = history;
  }

  /**
   * One that tries the first instance that is up before any other, so that its calls meet there.
   */
  public RetryingClient preferringOneInstance() {
    return new RetryingClient(cluster, history, true);
  }

  public JsonNode call(String function, JsonNode request) {
    return send(function, request).ok();
  }

  /** For a call that is not safe to repeat. Empty if no answer came. */
  public Optional<Reply> tryOnce(String function, JsonNode request) {
    Optional<Reply> reply = choose(true).flatMap(node -> sendOnce(node, function, request));
    reply.ifPresent(answer -> isDefinite(function, answer));
    return reply;
  }

  /** Empty if the answer is a 409 with this code. */
  public Optional<JsonNode> callUnless(String code, String function, JsonNode request) {
    Reply reply = send(function, request);
    if (reply.status() == 409 && reply.code().equals(code)) {
      return Optional.empty();
    }
    return Optional.of(reply.ok());
  }

  private Reply send(String function, JsonNode request) {
    long deadline = Time.now() + PATIENCE.toNanos();
    for (int tries = 0; Time.now() < deadline; tries++) {
      Optional<Reply> reply = choose(tries == 0).flatMap(node -> sendOnce(node, function, request));
      if (reply.isPresent() && isDefinite(function, reply.get())) {
        return reply.get();
      }
      Time.pass(reply.isPresent() ? 50 : 5);
    }
    throw new AssertionError(function + " got no definite answer in " + PATIENCE);
  }

  private Optional<Node> choose(boolean firstTry) {
    List<Node> up =
        cluster.nodes().stream()
            .filter(it -> it.instance().isPresent() && !it.isAvoided())
            .toList();
    return up.isEmpty()
        ? Optional.empty()
        : Optional.of(
            up.get(prefersOne && firstTry ? 0 : ThreadLocalRandom.current().nextInt(up.size())));
  }

  private Optional<Reply> sendOnce(Node node, String function, JsonNode request) {
    Instance to = node.awaitStarted();
    CompletableFuture<Reply> reply = to.sendAsync(function, request);
    try {
      while (reply.copy().completeOnTimeout(null, 150, TimeUnit.MILLISECONDS).join() == null) {
        if (node.isStalled()) {
          // The instance will still act on it long after the repeat, and that answer counts too.
          history.count("no reply from a stalled instance");
          var unused = reply.thenAccept(late -> isDefinite(function, late));
          return Optional.empty();
        }
      }
      return Optional.of(reply.join());
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException && node.wasKilled(to)) {
        history.count("no reply from a killed instance");
      } else {
        history.violation("bad error: " + function + " got no reply: " + e.getCause());
      }
      return Optional.empty();
    }
  }

  private boolean isDefinite(String function, Reply reply) {
    if (reply.status() == 200) {
      history.count("200");
      return true;
    }
    String answer = reply.status() + " " + reply.code();
    history.count(answer);
    boolean promised =
        switch (answer) {
          case "409 claim_lost", "409 wrong_state", "503 unavailable" -> true;
          case "503 timeout", "503 overloaded" -> !reply.header("Retry-After").isEmpty();
          default -> false;
        };
    if (!promised) {
      history.violation("bad error: " + function + " answered " + reply);
    }
    return reply.status() < 500;
  }
}
