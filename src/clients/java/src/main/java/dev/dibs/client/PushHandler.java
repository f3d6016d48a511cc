package dev.dibs.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.loop.HeldJob;
import dev.dibs.client.loop.Outcome;
import dev.dibs.client.loop.PatientCalls;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Signatures;
import dev.dibs.client.wire.Values;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a worker's handlers on the jobs that Dibs pushes, for a queue with {@code ack: "reply"}.
 * Mount it on the JDK's HttpServer, or call {@link #respond} from any framework.
 *
 * <p>A result or an ordinary failure travels in the reply. Steps, progress, follow-ups, a snooze
 * and a PermanentError are calls to Dibs, and need its address and a key.
 */
public final class PushHandler implements HttpHandler {
  /** More than Dibs ever sends. */
  private static final int LARGEST_BODY = 8 << 20;

  /** Dibs would fail the attempt for a larger one, and the work would be done again. */
  private static final int LARGEST_RESULT = 1 << 20;

  private static final Duration PATIENCE = Attempt.PUSH_PATIENCE;

  /** What to answer, in UTF-8. The body is JSON with status 200, and else plain text. */
  public record Response(int status, String body) {}

  /** The claim has ended already, so this reply changes nothing. */
  private static final Response ENDED = new Response(200, "");

  private final Signatures signatures;
  private final Map<String, Route<?>> routes;
  private final Map<String, Duration> timeouts;
  private final PatientCalls calls;
  private final Values values;

  PushHandler(
      List<String> secrets,
      Map<String, Route<?>> routes,
      Map<String, Duration> timeouts,
      PatientCalls calls,
      Values values) {
    this.signatures = new Signatures(secrets);
    this.routes = routes;
    this.timeouts = timeouts;
    this.calls = calls;
    this.values = values;
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] job = exchange.getRequestBody().readNBytes(LARGEST_BODY);
      Response response = respond(exchange.getRequestHeaders()::getFirst, job);
      byte[] body = response.body().getBytes(UTF_8);
      String type = response.status() == 200 ? "application/json" : "text/plain; charset=utf-8";
      exchange.getResponseHeaders().set("Content-Type", type);
      exchange.sendResponseHeaders(response.status(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  /**
   * Checks a request's signature, and runs its job's handler on this thread.
   *
   * @param headers gives a header's value for its name in lower case, or null
   * @param body exactly the bytes that were received
   */
  public Response respond(Function<String, @Nullable String> headers, byte[] body) {
    if (!signatures.verify(headers, body)) {
      return new Response(401, "the signature is missing, wrong or too old");
    }
    HeldJob job;
    try {
      job = new HeldJob(Json.parseReply(new String(body, UTF_8)));
    } catch (JsonProcessingException e) {
      return new Response(400, "the body is not a job");
    }
    Route<?> route = routes.get(job.queue());
    if (route == null) {
      return new Response(404, "there is no handler for the queue " + job.queue());
    }
    return answer(job, run(route, job));
  }

  private Outcome run(Route<?> route, HeldJob job) {
    CompletableFuture<Boolean> inTime = new CompletableFuture<>();
    Duration timeout = timeouts.get(job.queue());
    if (timeout != null) {
      var unused =
          inTime
              .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
              .thenAccept(
                  ended -> {
                    if (!ended) {
                      job.stop(StopReason.TIMED_OUT);
                    }
                  });
    }
    try {
      return route.run(List.of(new Attempt(job, calls, values, null))).get(0);
    } finally {
      inTime.complete(true);
    }
  }

  private Response answer(HeldJob job, Outcome outcome) {
    JsonNode fields = outcome.fields();
    if (outcome.isPlainCompletion()) {
      String result = fields.has("result") ? Json.write(fields.path("result")) : "";
      return result.getBytes(UTF_8).length <= LARGEST_RESULT
          ? new Response(200, result)
          : answer(job, Outcome.notStored(Route.RESULT, "it is over the limit of 1 MiB"));
    } else if (outcome.kind() == Outcome.Kind.LOST) {
      return new Response(409, "the claim was lost");
    } else if (outcome.kind() == Outcome.Kind.OWN_TRANSACTION) {
      return isKnownToHaveEnded(job) ? ENDED : answer(job, Outcome.notCommitted());
    } else if (outcome.kind() == Outcome.Kind.FAIL && !outcome.isFinal()) {
      return new Response(500, fields.path("error").asText());
    }
    return answerByCalling(job, outcome);
  }

  /** For what a reply cannot say. */
  private Response answerByCalling(HeldJob job, Outcome outcome) {
    long began = System.nanoTime();
    try {
      calls.insist(
          outcome.function(),
          outcome.request(job),
          failure -> System.nanoTime() - began > PATIENCE.toNanos());
      return ENDED;
    } catch (DibsException failure) {
      Function<DibsException, Outcome> ifRefused = outcome.ifRefused();
      if (ifRefused != null && !PatientCalls.isOutage(failure)) {
        return answer(job, ifRefused.apply(failure));
      }
      String error = outcome.fields().path("error").asText();
      String cause = "could not " + outcome.function() + " the job: " + failure.getMessage();
      return new Response(500, (cause + "\n" + error).strip());
    }
  }

  /** In doubt the reply must be a failure, which Dibs ignores if the job has been completed. */
  private boolean isKnownToHaveEnded(HeldJob job) {
    ObjectNode request = Json.object();
    request.putArray("receipts").add(job.receipt());
    try {
      return !calls.once("heartbeat", request, PATIENCE).at("/claims/0/held").asBoolean(true);
    } catch (DibsException unanswered) {
      return false;
    }
  }
}
