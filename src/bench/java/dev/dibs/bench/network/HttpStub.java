package dev.dibs.bench.network;

import dev.dibs.bench.contender.HttpConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A bare HTTP server on loopback, with a thread a connection. */
public final class HttpStub implements AutoCloseable {
  public interface Handler {
    void handle(HttpConnection.Message request, HttpConnection connection) throws IOException;
  }

  private final ServerSocket listener = new ServerSocket(0, 512, InetAddress.getLoopbackAddress());
  private final Handler handler;

  public HttpStub(Handler handler) throws IOException {
    this.handler = handler;
    inBackground(this::accept);
  }

  public String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void accept() {
    try {
      while (true) {
        Socket socket = listener.accept();
        inBackground(() -> serve(socket));
      }
    } catch (IOException closed) {
      // The scenario is over.
    }
  }

  private void serve(Socket socket) {
    try (var connection = new HttpConnection(socket)) {
      while (true) {
        handler.handle(connection.receive(), connection);
      }
    } catch (IOException closed) {
      // The client hung up; a scenario that lacks a request fails by its count.
    }
  }

  private static void inBackground(Runnable task) {
    var thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
  }
}
