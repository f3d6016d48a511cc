package dev.dibs.trigger.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Calls over plain sockets on loopback, for clients that stop sending or never read. */
final class RawCalls implements AutoCloseable {
  private final int port;
  private final List<Socket> sockets = new ArrayList<>();

  RawCalls(int port) {
    this.port = port;
  }

  Socket send(String function, Object request) {
    String body = request.toString();
    return begin(function, body.getBytes(UTF_8).length, body);
  }

  /** Declares one length, and sends only the start. */
  Socket begin(String function, int declared, String start) {
    try {
      Socket socket = new Socket();
      sockets.add(socket);
      socket.setReceiveBufferSize(4096);
      socket.setSoTimeout(90_000);
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      String head = "POST /%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n";
      socket.getOutputStream().write((head.formatted(function, declared) + start).getBytes(UTF_8));
      return socket;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for the status of each call's reply, and reads no further. */
  List<Integer> statuses() {
    return sockets.stream().map(RawCalls::status).toList();
  }

  static int status(Socket socket) {
    try {
      return Integer.parseInt(
          new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
