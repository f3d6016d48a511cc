package dev.dibs.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.openapi.ReplyChecker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Calls a server on loopback. {@code call} expects a 200 and returns its JSON; {@code send} returns
 * whatever comes. A broken connection is an {@link UncheckedIOException}.
 */
public class Client {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private final int port;
  private final Map<String, String> headers;

  public Client(int port) {
    this(port, Map.of());
  }

  private Client(int port, Map<String, String> headers) {
    this.port = port;
    this.headers = headers;
  }

  public int port() {
    return port;
  }

  /** The base URL, with no closing slash. */
  public String url() {
    return "http://127.0.0.1:" + port;
  }

  /** A client of the same server that also sends this header. */
  public Client withHeader(String name, String value) {
    Map<String, String> more = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    more.putAll(headers);
    more.put(name, value);
    return new Client(port, more);
  }

  public Client withKey(String apiKey) {
    return withHeader("Authorization", "Bearer " + apiKey);
  }

  /** {@code call("claim", "queue", queue, "executor", "a")}. */
  public JsonNode call(String function, @Nullable Object... namesAndValues) {
    return send(function, namesAndValues).ok();
  }

  public JsonNode call(String function, JsonNode request) {
    return send(function, request).ok();
  }

  /** Sends the text exactly as it is. */
  public JsonNode call(String function, String request) {
    return send(function, request).ok();
  }

  public Reply send(String function, @Nullable Object... namesAndValues) {
    return send(function, Trees.obj(namesAndValues));
  }

  public Reply send(String function, JsonNode request) {
    return send(function, request.toString());
  }

  public Reply send(String function, String request) {
    return request("POST", "/" + function, request.getBytes(UTF_8));
  }

  public CompletableFuture<Reply> sendAsync(String function, JsonNode request) {
    return requestAsync("POST", "/" + function, request.toString().getBytes(UTF_8));
  }

  public Reply get(String path) {
    return request("GET", path, new byte[0]);
  }

  /** Any request. It has no Content-Type unless {@link #withHeader} gave it one. */
  public Reply request(String method, String path, byte[] body) {
    try {
      return requestAsync(method, path, body).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException broken) {
        throw new UncheckedIOException(method + " " + url() + path, broken);
      }
      if (e.getCause() instanceof AssertionError failed) {
        throw new AssertionError(failed.getMessage(), failed);
      }
      throw e;
    }
  }

  private CompletableFuture<Reply> requestAsync(String method, String path, byte[] body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url() + path))
            .timeout(PATIENCE)
            .method(method, BodyPublishers.ofByteArray(body));
    headers.forEach(request::header);
    return HTTP.sendAsync(request.build(), BodyHandlers.ofString(UTF_8))
        .thenApply(reply -> new Reply(reply.statusCode(), reply.headers(), reply.body()))
        .thenApply(reply -> heldAgainstOpenApi(method, path, reply));
  }

  private static Reply heldAgainstOpenApi(String method, String path, Reply reply) {
    if (method.equals("POST")) {
      ReplyChecker.OfThisBuild.CHECKER.sample(path, reply);
    }
    return reply;
  }

  /**
   * A request written straight to a socket, for what the JDK's client will not send, such as a
   * foreign Host. Each header line is "Name: value"; only the length and "Connection" are added.
   */
  public Reply raw(String requestLine, List<String> headerLines, String body) {
    byte[] content = body.getBytes(UTF_8);
    List<String> head = new ArrayList<>(List.of(requestLine));
    head.addAll(headerLines);
    head.addAll(List.of("Content-Length: " + content.length, "Connection: close", "", ""));
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout((int) PATIENCE.toMillis());
      socket.getOutputStream().write(String.join("\r\n", head).getBytes(ISO_8859_1));
      socket.getOutputStream().write(content);
      return parseReply(new String(socket.getInputStream().readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(requestLine, e);
    }
  }

  private static Reply parseReply(String text) {
    String[] headAndBody = text.split("\r\n\r\n", 2);
    List<String> lines = headAndBody[0].lines().toList();
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line : lines.subList(1, lines.size())) {
      String[] nameAndValue = line.split(":", 2);
      headers.computeIfAbsent(nameAndValue[0], name -> new ArrayList<>()).add(nameAndValue[1]);
    }
    int status = Integer.parseInt(lines.get(0).split(" ", 3)[1]);
    return new Reply(status, HttpHeaders.of(headers, (name, value) -> true), headAndBody[1]);
  }
}
