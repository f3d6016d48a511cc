package dev.dibs.trigger.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.dibs.testing.Trees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

/** Lambda's side of the runtime API (2018-06-01), on loopback. */
public final class RuntimeApi implements AutoCloseable {
  private static final int RESPONSE_BYTES = 6_291_556;
  private static final String INVOCATION = "/2018-06-01/runtime/invocation/";

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final BlockingQueue<Invocation> waiting = new LinkedBlockingQueue<>();
  private final Map<String, Invocation> running = new ConcurrentHashMap<>();
  private final HttpServer server;

  private record Invocation(String event, Duration timeout, CompletableFuture<Outcome> outcome) {}

  /** What the function posted: its response or, if it failed, its error. */
  public record Outcome(boolean failed, String body) {
    public JsonNode response() {
      assertThat(failed).as("the invocation failed: %s", body).isFalse();
      return Trees.parse(body);
    }

    String errorMessage() {
      assertThat(failed).as("the invocation succeeded: %s", body).isTrue();
      return Trees.text(Trees.parse(body), "errorMessage");
    }
  }

  public RuntimeApi() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext(INVOCATION + "next", this::handOut);
    server.createContext(INVOCATION, this::takeOutcome);
    server.start();
  }

  /** The value of AWS_LAMBDA_RUNTIME_API. */
  public String address() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  /** The timeout counts from when the function takes the event. */
  public CompletableFuture<Outcome> invoke(String event, Duration timeout) {
    Invocation invocation = new Invocation(event, timeout, new CompletableFuture<>());
    waiting.add(invocation);
    return invocation.outcome();
  }

  private void handOut(HttpExchange exchange) throws IOException {
    try (exchange) {
      Invocation invocation = waiting.take();
      String id = UUID.randomUUID().toString();
      running.put(id, invocation);
      long deadline = System.currentTimeMillis() + invocation.timeout().toMillis();
      Map.of(
              "Lambda-Runtime-Aws-Request-Id",
              id,
              "Lambda-Runtime-Deadline-Ms",
              Long.toString(deadline),
              "Lambda-Runtime-Invoked-Function-Arn",
              "arn:aws:lambda:us-east-1:1:function:dibs",
              "Content-Type",
              "application/json")
          .forEach(exchange.getResponseHeaders()::set);
      byte[] event = invocation.event().getBytes(UTF_8);
      exchange.sendResponseHeaders(200, event.length);
      exchange.getResponseBody().write(event);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private void takeOutcome(HttpExchange exchange) throws IOException {
    try (exchange) {
      String[] idAndKind = exchange.getRequestURI().getPath().replace(INVOCATION, "").split("/");
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      Invocation invocation = running.remove(idAndKind[0]);
      byte[] answer = "{\"status\":\"OK\"}".getBytes(UTF_8);
      exchange.sendResponseHeaders(invocation == null ? 400 : 202, answer.length);
      exchange.getResponseBody().write(answer);
      if (invocation != null) {
        boolean tooLarge = body.getBytes(UTF_8).length > RESPONSE_BYTES;
        invocation
            .outcome()
            .complete(
                tooLarge
                    ? new Outcome(true, "{\"errorMessage\": \"Function.ResponseSizeTooLarge\"}")
                    : new Outcome(idAndKind[1].equals("error"), body));
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
