package dev.dibs.workflow.recipe;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.dibs.testing.Client;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * An unreliable remote service on loopback: /grant/ORDER and /revoke/ORDER, both safe to repeat.
 */
final class PointsService implements AutoCloseable {
  private final HttpServer server;
  private final Random random;
  private final Set<String> granted = new HashSet<>();
  private final Set<String> revoked = new HashSet<>();
  private final List<Runnable> delayed = new ArrayList<>();

  PointsService(long seed) throws IOException {
    random = new Random(seed);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  Client client() {
    return new Client(server.getAddress().getPort());
  }

  /** The orders that have points, once even the slowest requests have arrived. */
  synchronized Set<String> ordersWithPoints() {
    delayed.forEach(Runnable::run);
    return Set.copyOf(granted);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private synchronized void handle(HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/", 3);
    boolean grant = path[1].equals("grant");
    Runnable change = grant ? () -> grant(path[2]) : () -> revoke(path[2]);
    switch (random.nextInt(grant ? 5 : 8)) {
      case 0 -> answer(exchange, 503);
      // An exchange that gets no answer times out at the caller.
      case 1 -> change.run();
      case 2 -> delayed.add(change);
      default -> {
        change.run();
        answer(exchange, 204);
      }
    }
  }

  private void grant(String order) {
    if (!revoked.contains(order)) {
      granted.add(order);
    }
  }

  private void revoke(String order) {
    revoked.add(order);
    granted.remove(order);
  }

  private static void answer(HttpExchange exchange, int status) throws IOException {
    exchange.sendResponseHeaders(status, -1);
    exchange.close();
  }
}
