package dev.dibs.bench.contender;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Locale;

/**
 * Either end of a kept-alive HTTP/1.1 connection on loopback. A real client would take a good part
 * of the cores that it shares with the server; this costs one write and about one read a message.
 */
public final class HttpConnection implements AutoCloseable {
  public record Message(String head, String body) {}

  private static final String LENGTH = "\r\ncontent-length:";

  private final Socket socket;
  private final InputStream in;
  private final byte[] buffer = new byte[65_536];
  private int position;
  private int limit;

  public HttpConnection(int port) throws IOException {
    this(new Socket(InetAddress.getLoopbackAddress(), port));
    socket.setSoTimeout(60_000);
  }

  public HttpConnection(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    in = socket.getInputStream();
  }

  /** Calls a function and returns its reply. Any status but 200 ends the scenario. */
  public String call(String function, CharSequence request) throws IOException {
    send("POST /" + function + " HTTP/1.1\r\nHost: localhost\r\n", request);
    Message reply = receive();
    if (!reply.head().startsWith("HTTP/1.1 200")) {
      throw new IllegalStateException(function + " answered " + reply);
    }
    return reply.body();
  }

  /** Sends a first line and headers, each ending in CRLF, and a JSON body. */
  public void send(String head, CharSequence body) throws IOException {
    String message =
        head
            + "Content-Type: application/json\r\nContent-Length: "
            + body.length()
            + "\r\n\r\n"
            + body;
    socket.getOutputStream().write(message.getBytes(ISO_8859_1));
  }

  public Message receive() throws IOException {
    String head = readThrough("\r\n\r\n");
    String lower = head.toLowerCase(Locale.ROOT);
    int at = lower.indexOf(LENGTH);
    if (at >= 0) {
      String length = lower.substring(at + LENGTH.length(), lower.indexOf('\r', at + 2));
      return new Message(head, read(Integer.parseInt(length.strip())));
    }
    return new Message(head, lower.contains("transfer-encoding: chunked") ? readChunks() : "");
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private String readChunks() throws IOException {
    var body = new StringBuilder();
    int size;
    do {
      size = Integer.parseInt(readThrough("\r\n").strip(), 16);
      body.append(read(size));
      read(2);
    } while (size > 0);
    return body.toString();
  }

  private String readThrough(String end) throws IOException {
    var text = new StringBuilder(256);
    for (int matched = 0; matched < end.length(); ) {
      if (position == limit) {
        position = 0;
        limit = Math.max(0, in.read(buffer));
        if (limit == 0) {
          throw new EOFException("the connection was closed");
        }
      }
      char next = (char) buffer[position++];
      matched = next == end.charAt(matched) ? matched + 1 : 0;
      text.append(next);
    }
    return text.toString();
  }

  private String read(int length) throws IOException {
    byte[] bytes = new byte[length];
    int buffered = Math.min(length, limit - position);
    System.arraycopy(buffer, position, bytes, 0, buffered);
    position += buffered;
    if (buffered + in.readNBytes(bytes, buffered, length - buffered) < length) {
      throw new EOFException("the body was cut short");
    }
    return new String(bytes, ISO_8859_1);
  }
}
