package dev.dibs.fault.network;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntSupplier;

/**
 * One instance's way to the database, on loopback. A connection that is open or made during a
 * silence never carries another byte, nor news of the server's closing: only Dibs can end it.
 */
public final class SilentNetwork implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final ServerSocket listener;
  private final IntSupplier serverPort;
  private volatile boolean silent;

  private static final class Link {
    final Socket client;
    volatile boolean dead;
    volatile boolean awaited;

    Link(Socket client) {
      this.client = client;
    }
  }

  public SilentNetwork(IntSupplier serverPort) throws IOException {
    this.serverPort = serverPort;
    listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    var unused = threads.submit(this::listen);
  }

  public int port() {
    return listener.getLocalPort();
  }

  public void fallSilent() {
    silent = true;
    links.forEach(link -> link.dead = true);
  }

  /** New connections work again. */
  public void comeBack() {
    silent = false;
  }

  public boolean isSilent() {
    return silent;
  }

  /** Whether Dibs still waits on a connection where it will never hear anything. */
  public boolean isAwaited() {
    return links.stream().anyMatch(link -> link.awaited);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private Void listen() throws IOException {
    while (true) {
      Link link = new Link(listener.accept());
      links.add(link);
      if (silent) {
        link.dead = true;
      }
      var unused = threads.submit(() -> fromClient(link));
    }
  }

  private Void fromClient(Link link) throws IOException {
    try (Socket client = link.client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort.getAsInt())) {
      var unused = threads.submit(() -> fromServer(link, server));
      return forward(link, client, server);
    } finally {
      links.remove(link);
    }
  }

  private Void fromServer(Link link, Socket server) throws IOException {
    try {
      return forward(link, server, link.client);
    } finally {
      if (!link.dead) {
        link.client.close();
      }
    }
  }

  private static Void forward(Link link, Socket from, Socket to) throws IOException {
    to.setTcpNoDelay(true);
    boolean request = from.equals(link.client);
    byte[] chunk = new byte[65536];
    int length;
    while ((length = from.getInputStream().read(chunk)) > 0) {
      if (!link.dead) {
        to.getOutputStream().write(chunk, 0, length);
      } else if (request) {
        link.awaited = true;
      }
    }
    return null;
  }
}
