package dev.dibs.testing.process;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Loopback ports for servers that the tests start. */
public final class Ports {
  // Below the range that the system hands to outgoing connections, one of which could
  // otherwise take the port in the seconds before the server binds it.
  private static final AtomicInteger NEXT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(15_000, 30_000));

  private Ports() {}

  public static int free() {
    while (true) {
      int port = NEXT.incrementAndGet();
      if (isFree(port)) {
        return port;
      }
    }
  }

  private static boolean isFree(int port) {
    try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return probe.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
