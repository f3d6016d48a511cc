package dev.dibs.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.dibs.client.api.DibsException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Calls one server over HTTP. */
public final class Transport implements Sender {
  public static final String DEFAULT_URL = "http://127.0.0.1:8080";

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Pattern FUNCTION = Pattern.compile("[A-Za-z0-9_-]+");
  private static final Pattern SECONDS = Pattern.compile("\\d{1,4}");

  private final String url;
  private final @Nullable String apiKey;
  private final Supplier<Optional<String>> traceparent;
  private final HttpClient http;

  /** Throws IllegalArgumentException for an address or a key that cannot be used. */
  public Transport(String url, @Nullable String apiKey, Supplier<Optional<String>> traceparent) {
    this.url = checkedUrl(url);
    this.apiKey = apiKey == null || apiKey.isBlank() ? null : checkedKey(apiKey.strip());
    this.traceparent = traceparent;
    this.http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT)
            .build();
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
    HttpRequest.Builder post =
        HttpRequest.newBuilder(URI.create(url + "/" + function))
            .timeout(timeout)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofByteArray(Json.write(request).getBytes(UTF_8)));
    if (apiKey != null) {
      post.header("Authorization", "Bearer " + apiKey);
    }
    traceparent.get().ifPresent(value -> post.header("traceparent", value));
    try {
      // Not sendAsync: it finishes on the common pool, which a handler may be hogging.
      return replyOf(http.send(post.build(), headers -> new TimedBody(timeout)));
    } catch (ConnectException | HttpConnectTimeoutException e) {
      throw unavailable(
          "cannot reach Dibs at " + url + ". Start it, or set DIBS_URL to where it runs.",
          false,
          e);
    } catch (SSLHandshakeException e) {
      throw unavailable("no secure connection to " + url + ": " + e.getMessage(), false, e);
    } catch (IOException e) {
      String cause = Objects.requireNonNullElse(e.getMessage(), "it did not come in time");
      throw unavailable("no reply to " + function + " from " + url + ": " + cause, true, e);
    } catch (InterruptedException e) {
      throw Retries.interrupted(true);
    }
  }

  private JsonNode replyOf(HttpResponse<String> response) {
    int status = response.statusCode();
    JsonNode body;
    try {
      body = Json.parse(response.body());
    } catch (JsonProcessingException notFromDibs) {
      body = NullNode.getInstance();
    }
    if (status == 200 && body.isObject()) {
      return body;
    }
    Duration retryAfter =
        response
            .headers()
            .firstValue("Retry-After")
            .filter(value -> SECONDS.matcher(value).matches())
            .map(value -> Duration.ofSeconds(Long.parseLong(value)))
            .orElse(Duration.ZERO);
    if (body.hasNonNull("code") && body.hasNonNull("detail")) {
      String code = body.path("code").asText();
      boolean unknown = status >= 500 && !Retries.isBusy(code);
      throw new DibsException(status, code, body.path("detail").asText(), unknown, retryAfter);
    }
    // A gateway that says 4xx has not passed the call on, but one that says 5xx may have.
    throw new DibsException(
        status,
        Retries.isPassing(status) ? "unavailable" : "no_reply",
        url + " answered HTTP " + status + ", but not as Dibs does. Check DIBS_URL",
        status >= 500 || status == 408 || status < 300,
        retryAfter);
  }

  private static DibsException unavailable(String detail, boolean sent, IOException cause) {
    DibsException failure = new DibsException(0, "unavailable", detail, sent, Duration.ZERO);
    failure.initCause(cause);
    return failure;
  }

  /** The message leaves the URL out, since a mistaken one may hold a password. */
  private static String checkedUrl(String text) {
    String url = text.strip().replaceAll("/+$", "");
    String rule = "DIBS_URL takes the server's address, as in " + DEFAULT_URL;
    URI uri;
    try {
      uri = new URI(url);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(rule);
    }
    boolean web =
        "http".equalsIgnoreCase(uri.getScheme()) || "https".equalsIgnoreCase(uri.getScheme());
    if (!web || uri.getHost() == null || uri.getPort() > 65_535) {
      throw new IllegalArgumentException(rule);
    }
    if (uri.getUserInfo() != null || uri.getQuery() != null || uri.getFragment() != null) {
      throw new IllegalArgumentException(
          rule + ", with no user or query. The key goes in DIBS_API_KEY.");
    }
    return url;
  }

  private static String checkedKey(String key) {
    if (!key.chars().allMatch(c -> c >= ' ' && c <= '~')) {
      throw new IllegalArgumentException(
          "DIBS_API_KEY has a character that is not printable ASCII");
    }
    return key;
  }
}
