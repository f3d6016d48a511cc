package dev.dibs.trigger.lambda;

import com.sun.net.httpserver.HttpServer;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Cleanup;
import dev.dibs.testing.process.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One function for the whole run, with keys and a receiver that accepts every push. It is given a
 * port and a quick tick, both of which it must ignore.
 */
record SharedFunction(LambdaFunction function, TestDatabase database, int port, String pushUrl) {
  static final String ADMIN_KEY = "admin-0123456789abcdef";
  static final String READ_KEY = "read-0123456789abcdef";

  static final String TEAM_KEY = "team-0123456789abcdef";
  private static @Nullable SharedFunction started;

  static synchronized SharedFunction get() {
    if (started == null) {
      TestDatabase database = TestDatabase.create();
      int port = Ports.free();
      String pushUrl = startReceiver();
      Map<String, String> settings =
          Map.ofEntries(
              Map.entry("DATABASE_URL", database.instanceUrl()),
              Map.entry(
                  "DIBS_API_KEYS",
                  ADMIN_KEY + ":admin," + READ_KEY + ":read," + TEAM_KEY + ":admin@team/"),
              Map.entry("DIBS_PUSH_ALLOW", pushUrl),
              Map.entry("DIBS_POOL_SIZE", "2"),
              Map.entry("DIBS_LOCK_TIMEOUT", "300ms"),
              Map.entry("DIBS_TICK", "100ms"),
              Map.entry("PORT", Integer.toString(port)));
      started = new SharedFunction(LambdaFunction.start(settings), database, port, pushUrl);
      // The first invocation waits for the start, and so for the migration.
      started.function.call("list-queues");
    }
    return started;
  }

  private static String startReceiver() {
    try {
      HttpServer receiver =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      receiver.createContext(
          "/hooks",
          exchange -> {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(204, -1);
          });
      receiver.start();
      Cleanup.atExit(() -> receiver.stop(0));
      return "http://127.0.0.1:" + receiver.getAddress().getPort() + "/hooks";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
