package dev.dibs.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.http.Endpoint;
import dev.dibs.client.http.Http;
import dev.dibs.client.http.Reply;
import dev.dibs.client.http.RetryAfter;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Calls one server over HTTP, and tells Dibs' replies from those of a gateway in front of it. */
public final class Transport implements Sender {
  public static final String DEFAULT_URL = "http://127.0.0.1:8080";

  private static final Pattern FUNCTION = Pattern.compile("[A-Za-z0-9_-]+");
  private static final Duration LONGEST_RETRY_AFTER = Duration.ofHours(1);

  /**
   * Dibs refuses a larger request, and may do so by hanging up, which would look like an outage.
   */
  private static final int LARGEST_REQUEST = 5 << 20;

  /**
   * A field that Dibs' reply always has, for the calls on which a job's fate depends. A worker must
   * not take a gateway's 200 for the word that a result is stored.
   */
  private static final Map<String, String> TELLTALE_FIELD =
      Map.of(
          "claim", "jobs",
          "complete", "id",
          "complete-batch", "jobs",
          "fail", "id",
          "fail-batch", "jobs",
          "release-batch", "jobs",
          "release", "id",
          "heartbeat", "claims",
          "checkpoint", "created");

  private final String url;
  private final Endpoint server;
  private final @Nullable String apiKey;
  private final Supplier<Optional<String>> traceparent;

  /** Once Dibs has answered here, another's reply means an outage and not a wrong address. */
  private volatile boolean hasAnswered;

  /** Throws IllegalArgumentException for an address or a key that cannot be used. */
  public Transport(String url, @Nullable String apiKey, Supplier<Optional<String>> traceparent) {
    this.url = url.strip().replaceAll("/+$", "");
    this.server = Endpoint.of(this.url).orElseThrow(Transport::badUrl);
    this.apiKey = apiKey == null || apiKey.isBlank() ? null : checkedKey(apiKey.strip());
    this.traceparent = traceparent;
  }

  public String url() {
    return url;
  }

  @Override
  public JsonNode send(String function, JsonNode request, Duration timeout) {
    if (!FUNCTION.matcher(function).matches()) {
      throw new IllegalArgumentException(function + " is not a function's name, like set-queue");
    } else if (Thread.currentThread().isInterrupted()) {
      throw Retries.interrupted(false);
    }
    byte[] body = Json.write(request).getBytes(UTF_8);
    if (body.length > LARGEST_REQUEST) {
      throw new DibsException(413, "too_large", "the request is over the limit of 5 MiB");
    }
    try {
      return read(function, Http.post(server, function, headers(), body, timeout));
    } catch (IOException e) {
      boolean sent = !(e instanceof ConnectException);
      if (Thread.currentThread().isInterrupted()) {
        throw Retries.interrupted(sent);
      }
      DibsException failure =
          new DibsException(0, "unavailable", explain(function, e), sent, Duration.ZERO);
      failure.initCause(e);
      throw failure;
    }
  }

  private Map<String, String> headers() {
    Map<String, String> headers = new HashMap<>();
    headers.put("Content-Type", "application/json");
    headers.put("User-Agent", "dibs-client-java");
    if (apiKey != null) {
      headers.put("Authorization", "Bearer " + apiKey);
    }
    traceparent.get().ifPresent(value -> headers.put("traceparent", value));
    return headers;
  }

  private JsonNode read(String function, Reply reply) {
    int status = reply.status();
    JsonNode body;
    try {
      body = Json.parseReply(reply.body());
    } catch (JsonProcessingException notFromDibs) {
      body = NullNode.getInstance();
    }
    String telltale = TELLTALE_FIELD.get(function);
    if (status == 200 && body.isObject() && (telltale == null || body.has(telltale))) {
      hasAnswered = true;
      return body;
    }
    Duration retryAfter =
        RetryAfter.parse(reply.headers().get("retry-after"), Instant.now(), LONGEST_RETRY_AFTER)
            .orElse(Duration.ZERO);
    if (status >= 400 && body.path("code").isTextual() && body.path("detail").isTextual()) {
      hasAnswered = true;
      String code = body.path("code").asText();
      boolean unknown = status >= 500 && !Retries.isBusy(code);
      throw new DibsException(status, code, body.path("detail").asText(), unknown, retryAfter);
    }
    throw fromAGateway(status, retryAfter);
  }

  private DibsException fromAGateway(int status, Duration retryAfter) {
    String detail = url + " answered HTTP " + status + ", but not as Dibs does";
    if (status == 413) {
      // The size of this one call is at fault, so waiting would not help.
      return new DibsException(status, "too_large", detail + ": the call is too large for it");
    }
    // A gateway that says 4xx has not passed the call on, but one that says 5xx may have.
    return new DibsException(
        status,
        hasAnswered || Retries.isPassing(status) ? "unavailable" : "no_reply",
        hasAnswered ? detail : detail + ". Check DIBS_URL",
        status >= 500 || status == 408 || status < 300,
        retryAfter);
  }

  private String explain(String function, IOException failure) {
    if (!(failure instanceof ConnectException)) {
      return "no reply to " + function + " from " + url + ": " + failure.getMessage();
    }
    return failure.getCause() instanceof SSLException
        ? "no secure connection to " + url + ": " + failure.getMessage()
        : "cannot reach Dibs at " + url + ". Start it, or set DIBS_URL to where it runs.";
  }

  /** The message leaves the URL out, since a mistaken one may hold a password. */
  private static IllegalArgumentException badUrl() {
    return new IllegalArgumentException(
        "DIBS_URL takes the server's address, as in "
            + DEFAULT_URL
            + ", with no user or query. The key goes in DIBS_API_KEY.");
  }

  private static String checkedKey(String key) {
    if (!key.chars().allMatch(c -> c >= ' ' && c <= '~')) {
      throw new IllegalArgumentException(
          "DIBS_API_KEY has a character that is not printable ASCII");
    }
    return key;
  }
}
