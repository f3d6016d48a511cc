package dev.dibs.environment;

import dev.dibs.testing.process.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The network between an instance and its database, on loopback. It can be down or silent, count
 * what the instance sends, and stop reading in the middle of a large reply.
 */
final class Relay implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<AutoCloseable> sockets = ConcurrentHashMap.newKeySet();
  private final Set<AutoCloseable> silenced = ConcurrentHashMap.newKeySet();
  private final AtomicLong sends = new AtomicLong();
  private final CountDownLatch stalled = new CountDownLatch(1);
  private final CountDownLatch resumed = new CountDownLatch(1);
  private final int port = Ports.free();
  private final Login database;
  private volatile long stallAfterBytes = Long.MAX_VALUE;

  /** It refuses connections until {@link #up}. */
  Relay(String databaseUrl) {
    database = Login.parse(databaseUrl);
  }

  String url() {
    return database.throughLoopback(port).url();
  }

  Relay up() throws IOException {
    ServerSocket listener = new ServerSocket(port, 50, InetAddress.getByName("127.0.0.1"));
    sockets.add(listener);
    threads.execute(() -> accept(listener));
    return this;
  }

  /** Refuses new connections and cuts the open ones. */
  void down() {
    sockets.forEach(this::closeQuietly);
  }

  /** The open connections stay open, but carry nothing any more. New ones work. */
  void silence() {
    silenced.addAll(sockets);
  }

  /** How many times the instance has sent something: about one for each round trip. */
  long sends() {
    return sends.get();
  }

  /** How many connections the instance has open. */
  long connections() {
    return sockets.stream().filter(end -> end instanceof Socket open && !open.isClosed()).count()
        / 2;
  }

  /** From now on, a connection that has carried this much from the database is read no further. */
  void stallAfter(long bytes) {
    stallAfterBytes = bytes;
  }

  boolean hasStalled() {
    return stalled.getCount() == 0;
  }

  void resume() {
    resumed.countDown();
  }

  private void accept(ServerSocket listener) {
    try {
      while (true) {
        Socket instance = listener.accept();
        Socket server = new Socket();
        sockets.addAll(Set.of(instance, server));
        // A small window, so that the database soon feels a stall.
        server.setReceiveBufferSize(16 * 1024);
        server.connect(new InetSocketAddress(database.host(), database.port()));
        threads.execute(() -> copy(instance, server, true));
        threads.execute(() -> copy(server, instance, false));
      }
    } catch (IOException down) {
      closeQuietly(listener);
    }
  }

  private void copy(Socket from, Socket to, boolean toDatabase) {
    byte[] buffer = new byte[16 * 1024];
    long total = 0;
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int size; (size = from.getInputStream().read(buffer)) >= 0; total += size) {
        if (silenced.contains(from)) {
          continue;
        } else if (toDatabase) {
          sends.incrementAndGet();
        } else if (total > stallAfterBytes) {
          stalled.countDown();
          resumed.await();
        }
        to.getOutputStream().write(buffer, 0, size);
      }
    } catch (IOException cut) {
      // Closing both ends passes the cut on.
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private void closeQuietly(AutoCloseable socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (Exception alreadyBroken) {
      // There is nothing left to close.
    }
  }

  @Override
  public void close() {
    down();
    threads.shutdownNow();
  }
}
