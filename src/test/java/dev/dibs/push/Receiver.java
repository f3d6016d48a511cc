package dev.dibs.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A webhook receiver on loopback. A request stays open until the test answers it. */
final class Receiver implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, Endpoint> endpoints = new ConcurrentHashMap<>();
  private final HttpServer server;

  /** One path of the receiver. */
  static final class Endpoint {
    private final BlockingQueue<Delivery> unread = new LinkedBlockingQueue<>();
    private final List<Delivery> all = new CopyOnWriteArrayList<>();

    /** Waits for the next request. */
    Delivery next() throws InterruptedException {
      return Objects.requireNonNull(unread.poll(45, TimeUnit.SECONDS), "nothing was delivered");
    }

    /** Every request so far, in order of arrival. */
    List<Delivery> all() {
      return List.copyOf(all);
    }
  }

  /** A request, and the ways to answer it. */
  record Delivery(HttpExchange exchange, String body, JsonNode job, Instant arrivedAt) {
    String header(String name) {
      return Objects.requireNonNull(exchange.getRequestHeaders().getFirst(name), name);
    }

    Delivery withHeader(String name, String value) {
      exchange.getResponseHeaders().set(name, value);
      return this;
    }

    void reply(int status, String text) throws IOException {
      reply(status, text.getBytes(UTF_8));
    }

    void reply(int status, byte[] bytes) throws IOException {
      try (exchange) {
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        if (bytes.length > 0) {
          exchange.getResponseBody().write(bytes);
        }
      }
    }

    /** Sends a body with no end, and returns how much went out before Dibs hung up. */
    long replyEndlessly(int status) throws IOException {
      byte[] chunk = "x".repeat(8192).getBytes(UTF_8);
      exchange.sendResponseHeaders(status, 0);
      long sent = 0;
      try {
        // The bound is far beyond what sockets buffer, and ends the test if Dibs never stops.
        for (; sent < 256L << 20; sent += chunk.length) {
          exchange.getResponseBody().write(chunk);
        }
        return sent;
      } catch (IOException hungUp) {
        return sent;
      }
    }

    /** Sends the status and the start of a body, and then nothing. */
    void replyPartly(int status, String start) throws IOException {
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(start.getBytes(UTF_8));
      exchange.getResponseBody().flush();
    }

    /** Closes the connection with no reply. */
    void hangUp() {
      exchange.close();
    }
  }

  Receiver() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 512);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::receive);
    server.start();
  }

  String url(String path) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + path;
  }

  Endpoint at(String path) {
    return endpoints.computeIfAbsent(path, unused -> new Endpoint());
  }

  private void receive(HttpExchange exchange) throws IOException {
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    Delivery delivery = new Delivery(exchange, body, JSON.readTree(body), Instant.now());
    Endpoint endpoint = at(exchange.getRequestURI().getRawPath());
    synchronized (endpoint) {
      endpoint.all.add(delivery);
      endpoint.unread.add(delivery);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
