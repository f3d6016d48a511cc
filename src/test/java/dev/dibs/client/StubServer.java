package dev.dibs.client;

import static dev.dibs.testing.Trees.obj;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.dibs.client.wire.Json;
import dev.dibs.testing.Shared;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;

/** Stands in for Dibs, or in front of it, and notes each call. */
public final class StubServer implements AutoCloseable {
  public record Call(String function, JsonNode request) {}

  /** With the status 0, the connection is closed with no reply. */
  public record Answer(int status, String body, String... headers) {
    static final Answer LOST = new Answer(0, "");

    static Answer problem(int status, String code, String... headers) {
      return new Answer(
          status, obj("code", code, "detail", "the stub says no").toString(), headers);
    }
  }

  final List<Call> calls = new CopyOnWriteArrayList<>();
  private final HttpServer http;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** The answers are asked for with the call and its number, from 1. */
  public StubServer(BiFunction<Call, Integer, Answer> answers) throws IOException {
    AtomicInteger count = new AtomicInteger();
    http = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 200);
    http.setExecutor(threads);
    http.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            Call call = new Call(exchange.getRequestURI().getPath().substring(1), Json.parse(body));
            calls.add(call);
            Answer answer = answers.apply(call, count.incrementAndGet());
            if (answer.status() != 0) {
              for (int i = 0; i < answer.headers().length; i += 2) {
                exchange.getResponseHeaders().add(answer.headers()[i], answer.headers()[i + 1]);
              }
              byte[] reply = answer.body().getBytes(UTF_8);
              exchange.sendResponseHeaders(answer.status(), reply.length);
              exchange.getResponseBody().write(reply);
            }
          }
        });
    http.start();
  }

  /** What the shared instance answers. */
  static Answer forward(Call call) {
    var reply = Shared.a().send(call.function(), Json.write(call.request()));
    return new Answer(reply.status(), reply.body());
  }

  public String url() {
    return "http://127.0.0.1:" + http.getAddress().getPort();
  }

  Dibs.Builder client() {
    return Dibs.builder().url(url());
  }

  List<JsonNode> requestsTo(String function) {
    return calls.stream()
        .filter(call -> call.function().equals(function))
        .map(Call::request)
        .toList();
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdownNow();
  }
}
