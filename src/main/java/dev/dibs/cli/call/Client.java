package dev.dibs.cli.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.JsonTrees;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.function.Predicate;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Calls the public functions of one server. Every failed call is a {@link CallFailure}. */
public final class Client {
  public static final int PAGE_SIZE = 1000;

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(90);
  private static final int TRIES_WHEN_BUSY = 5;
  private static final int TRIES_THROUGH_A_RESTART = 20;

  private final String url;
  private final @Nullable String apiKey;
  private final HttpClient http;
  private volatile boolean hasAnswered;

  public Client(String url, @Nullable String apiKey) {
    this.url = checkedUrl(url);
    this.apiKey = apiKey == null || apiKey.isBlank() ? null : checkedKey(apiKey.strip());
    this.http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT)
            .build();
  }

  public String url() {
    return url;
  }

  /** Tries again only when the server says that it was busy and wrote nothing. */
  public JsonNode call(String function, JsonNode request) {
    return retrying(function, request, TRIES_WHEN_BUSY, CallFailure::isBusy);
  }

  /** For a call that is safe to repeat. It outlasts the restart of a server that was there. */
  public JsonNode callRepeatable(String function, JsonNode request) {
    return retrying(
        function, request, TRIES_THROUGH_A_RESTART, failure -> failure.isPassing() && hasAnswered);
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

  public JsonNode callOnce(String function, JsonNode request) {
    return callOnce(function, request, REPLY_TIMEOUT);
  }

  public JsonNode callOnce(String function, JsonNode request, Duration timeout) {
    HttpRequest.Builder post =
        HttpRequest.newBuilder(URI.create(url + "/" + function))
            .timeout(timeout)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofByteArray(JsonTrees.bytes(request)));
    if (apiKey != null) {
      post.header("Authorization", "Bearer " + apiKey);
    }
    try {
      return replyOf(http.send(post.build(), HttpResponse.BodyHandlers.ofString(UTF_8)));
    } catch (ConnectException | HttpConnectTimeoutException e) {
      throw new CallFailure(
          0,
          CallFailure.UNREACHABLE,
          "cannot reach Dibs at " + url + ". Start it, or set DIBS_URL to where it runs.");
    } catch (SSLHandshakeException e) {
      throw new CallFailure(
          0, CallFailure.UNREACHABLE, "no secure connection to " + url + ": " + e.getMessage());
    } catch (IOException e) {
      throw new CallFailure(
          0,
          CallFailure.NO_REPLY,
          "no reply to " + function + " from " + url + ": " + e.getMessage());
    } catch (InterruptedException e) {
      throw Pause.interrupted();
    }
  }

  private JsonNode retrying(
      String function, JsonNode request, int tries, Predicate<CallFailure> worthRepeating) {
    for (int tried = 1; ; tried++) {
      try {
        return callOnce(function, request);
      } catch (CallFailure failure) {
        if (tried == tries || !worthRepeating.test(failure)) {
          throw failure;
        }
        Pause.sleep(Pause.afterFailures(tried));
      }
    }
  }

  private JsonNode replyOf(HttpResponse<String> response) {
    int status = response.statusCode();
    JsonNode body;
    try {
      body = JsonTrees.parse(response.body());
    } catch (JsonProcessingException e) {
      throw notFromDibs(status);
    }
    if (status == 200 && body.isObject()) {
      hasAnswered = true;
      return body;
    }
    if (!body.hasNonNull("code") || !body.hasNonNull("detail")) {
      throw notFromDibs(status);
    }
    CallFailure failure =
        new CallFailure(status, body.path("code").asText(), body.path("detail").asText());
    if (failure.isBusy()) {
      hasAnswered = true;
    }
    throw failure;
  }

  private CallFailure notFromDibs(int status) {
    return new CallFailure(
        status,
        CallFailure.NO_REPLY,
        url + " answered HTTP " + status + ", but not as Dibs does. Check DIBS_URL");
  }

  /** The message leaves the URL out, since a mistaken one may hold a password. */
  private static String checkedUrl(String text) {
    String url = text.strip().replaceAll("/+$", "");
    String rule = "DIBS_URL and --url take the server's address, as in http://127.0.0.1:8080";
    try {
      URI uri = new URI(url);
      boolean web =
          "http".equalsIgnoreCase(uri.getScheme()) || "https".equalsIgnoreCase(uri.getScheme());
      if (!web || uri.getHost() == null || uri.getPort() > 65_535) {
        throw Failure.badInput(rule);
      }
      if (uri.getUserInfo() != null || uri.getQuery() != null || uri.getFragment() != null) {
        throw Failure.badInput(rule + ", with no user or query. The key goes in DIBS_API_KEY.");
      }
      return url;
    } catch (URISyntaxException e) {
      throw Failure.badInput(rule);
    }
  }

  private static String checkedKey(String key) {
    if (!key.chars().allMatch(c -> c >= ' ' && c <= '~')) {
      throw Failure.badInput("DIBS_API_KEY has a character that is not printable ASCII");
    }
    return key;
  }
}
