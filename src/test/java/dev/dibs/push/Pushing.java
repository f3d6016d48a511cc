package dev.dibs.push;

import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Cleanup;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;

/** Two live instances with small heaps that may push to one receiver, started once for the run. */
final class Pushing {
  static final Receiver RECEIVER = Cleanup.atExit(new Receiver());

  /** A port of the tests' own on which nothing listens. */
  static final String DEAF_URL = "http://127.0.0.1:" + holdAPort();

  /** Where the receiver from the docs is started. */
  static final int RECIPE_PORT = Ports.free();

  static final TestDatabase DATABASE = TestDatabase.create();
  static final Instance A = launch();
  static final Instance B = launch();

  private Pushing() {}

  static PushQueue queue(String settings) {
    B.awaitReady();
    return PushQueue.create(A.awaitReady(), RECEIVER, settings);
  }

  private static Instance launch() {
    String recipe = "http://127.0.0.1:" + RECIPE_PORT + "/hooks";
    return Program.on(DATABASE)
        .env("DIBS_PUSH_ALLOW", String.join(",", RECEIVER.url("/hooks"), DEAF_URL, recipe))
        .flag("-Xmx128m")
        .launch();
  }

  private static int holdAPort() {
    try {
      Socket socket = Cleanup.atExit(new Socket());
      socket.bind(new InetSocketAddress("127.0.0.1", 0));
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
