package dev.dibs.testing.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** A TCP proxy on loopback that asks anew for each connection where to take it. */
public final class LoopbackProxy implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> callers = ConcurrentHashMap.newKeySet();
  private final Set<Socket> forgotten = ConcurrentHashMap.newKeySet();
  private final Supplier<InetSocketAddress> destination;
  private final ServerSocket listener;

  public LoopbackProxy(Supplier<InetSocketAddress> destination) {
    this.destination = destination;
    try {
      listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    threads.submit(this::listen);
  }

  public int port() {
    return listener.getLocalPort();
  }

  public int openConnections() {
    return callers.size();
  }

  /** Drops all that the open connections send from now on and tells no one, as a NAT would. */
  public void forgetConnections() {
    forgotten.addAll(callers);
  }

  private Void listen() throws IOException {
    while (true) {
      Socket caller = listener.accept();
      callers.add(caller);
      threads.submit(() -> connect(caller));
    }
  }

  private Void connect(Socket caller) throws IOException {
    try (caller;
        Socket server = new Socket()) {
      server.connect(destination.get());
      threads.submit(() -> forward(caller, server));
      return forward(server, caller);
    } finally {
      callers.remove(caller);
    }
  }

  private Void forward(Socket from, Socket to) throws IOException {
    try (to) {
      to.setTcpNoDelay(true);
      byte[] chunk = new byte[8192];
      int length;
      while ((length = from.getInputStream().read(chunk)) > 0) {
        if (!forgotten.contains(from)) {
          to.getOutputStream().write(chunk, 0, length);
        }
      }
      return null;
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket caller : callers) {
      caller.close();
    }
    threads.shutdownNow();
  }
}
