package dev.dibs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;

/** Passes calls on to a server, and loses the replies to some of them after they took effect. */
public final class LossyProxy implements AutoCloseable {
  private final HttpServer http;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, AtomicInteger> calls = new ConcurrentHashMap<>();

  /** {@code loses} is asked with the function's name and the number of the call to it, from 1. */
  public LossyProxy(Client server, BiFunction<String, Integer, Boolean> loses) throws IOException {
    http = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    http.setExecutor(threads);
    http.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String function = exchange.getRequestURI().getPath().substring(1);
            Reply reply =
                server.request("POST", "/" + function, exchange.getRequestBody().readAllBytes());
            int number =
                calls.computeIfAbsent(function, name -> new AtomicInteger()).incrementAndGet();
            if (!loses.apply(function, number)) {
              byte[] body = reply.body().getBytes(UTF_8);
              exchange.sendResponseHeaders(reply.status(), body.length);
              exchange.getResponseBody().write(body);
            }
          }
        });
    http.start();
  }

  public Dibs dibs() {
    return new Dibs(new Client(http.getAddress().getPort()));
  }

  public int callsTo(String function) {
    return calls.getOrDefault(function, new AtomicInteger()).get();
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdownNow();
  }
}
