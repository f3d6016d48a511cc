package dev.dibs.bench.network;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A way to a database on loopback that delays everything by so long in each direction. */
public final class SlowLink implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 64, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final URI database;
  private final long delayMs;

  public SlowLink(String databaseUrl, long delayMs) throws IOException {
    this.database = URI.create(databaseUrl);
    this.delayMs = delayMs;
    threads.submit(this::accept);
  }

  public String url() {
    return database
        .toString()
        .replace(
            database.getHost() + ":" + database.getPort(), "127.0.0.1:" + listener.getLocalPort());
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private Void accept() throws IOException {
    while (true) {
      Socket instance = listener.accept();
      Socket server = new Socket(database.getHost(), database.getPort());
      threads.submit(() -> carry(instance, server));
      threads.submit(() -> carry(server, instance));
    }
  }

  private Void carry(Socket from, Socket to) throws IOException {
    ScheduledExecutorService later = Executors.newSingleThreadScheduledExecutor();
    try (to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[65_536];
      for (int size; (size = from.getInputStream().read(buffer)) > 0; ) {
        byte[] chunk = Arrays.copyOf(buffer, size);
        later.schedule(
            () -> {
              to.getOutputStream().write(chunk);
              return null;
            },
            delayMs,
            TimeUnit.MILLISECONDS);
      }
      return null;
    } finally {
      later.shutdownNow();
    }
  }
}
