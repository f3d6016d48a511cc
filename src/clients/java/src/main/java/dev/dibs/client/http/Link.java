package dev.dibs.client.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/**
 * One connection to a server, used by one call at a time. It is built on a channel, because an
 * interrupt ends a channel's blocking read and not a plain socket's.
 */
final class Link {
  private static final int CONNECT_MILLIS = 10_000;
  private static final int BUFFER_BYTES = 16 << 10;

  /** Less than any NAT or gateway keeps an idle connection. The most impatient allow 5 seconds. */
  private static final long LONGEST_IDLE_MILLIS = 4000;

  private final Endpoint server;
  private final SocketChannel channel = SocketChannel.open();
  private InputStream in = InputStream.nullInputStream();
  private OutputStream out = OutputStream.nullOutputStream();

  /** A request that a proxy is to pass on names the server in full. */
  private String targetPrefix = "";

  /** By the wall clock, which unlike nanoTime goes on while a machine is suspended. */
  private volatile long idleSince;

  Link(Endpoint server) throws IOException {
    this.server = server;
  }

  boolean leadsTo(Endpoint other) {
    return server.equals(other);
  }

  boolean isConnected() {
    return channel.isConnected();
  }

  void connect() throws IOException {
    Optional<InetSocketAddress> proxy = server.proxy();
    Socket socket = channel.socket();
    socket.setTcpNoDelay(true);
    socket.connect(
        proxy
            .map(named -> new InetSocketAddress(named.getHostString(), named.getPort()))
            .orElseGet(() -> new InetSocketAddress(server.host(), server.port())),
        CONNECT_MILLIS);
    if (server.secure()) {
      socket.setSoTimeout(CONNECT_MILLIS);
      if (proxy.isPresent()) {
        tunnel(socket);
      }
      socket = secured(socket);
      socket.setSoTimeout(0);
    } else if (proxy.isPresent()) {
      targetPrefix = server.origin();
    }
    in = new BufferedInputStream(socket.getInputStream(), BUFFER_BYTES);
    out = new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES);
  }

  Reply post(String name, Map<String, String> headers, byte[] body) throws IOException {
    StringBuilder head = new StringBuilder(256);
    head.append("POST ").append(targetPrefix).append(server.path()).append('/').append(name);
    head.append(" HTTP/1.1\r\nHost: ").append(server.authority());
    headers.forEach((key, value) -> head.append("\r\n").append(key).append(": ").append(value));
    head.append("\r\nAccept-Encoding: gzip\r\nContent-Length: ").append(body.length);
    try {
      out.write(head.append("\r\n\r\n").toString().getBytes(ISO_8859_1));
      out.write(body);
      out.flush();
    } catch (IOException hungUp) {
      // A server may refuse a large request and hang up before all of it is sent. Its reply says
      // why, and if there is none then reading fails too.
    }
    Reply reply = Reply.read(in);
    idleSince = System.currentTimeMillis();
    return reply;
  }

  boolean hasBeenIdleTooLong() {
    return Math.abs(System.currentTimeMillis() - idleSince) > LONGEST_IDLE_MILLIS;
  }

  /** Whether the server has neither hung up nor sent anything since its last reply. */
  boolean isQuiet() {
    try {
      channel.configureBlocking(false);
      int read = channel.read(ByteBuffer.allocate(1));
      channel.configureBlocking(true);
      return read == 0 && in.available() == 0;
    } catch (IOException reset) {
      return false;
    }
  }

  /** Any thread may call this, which ends a call that is under way. */
  void close() {
    try {
      channel.close();
    } catch (IOException alreadyBroken) {
      // It is not used again either way.
    }
  }

  private void tunnel(Socket proxy) throws IOException {
    String target = server.host() + ":" + server.port();
    String request = "CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n\r\n";
    proxy.getOutputStream().write(request.getBytes(ISO_8859_1));
    int status = Reply.readHead(proxy.getInputStream()).status();
    if (status != 200) {
      throw new ConnectException("the proxy answered HTTP " + status);
    }
  }

  private Socket secured(Socket plain) throws IOException {
    SSLSocketFactory factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
    SSLSocket socket = (SSLSocket) factory.createSocket(plain, server.host(), server.port(), true);
    // Without this, any valid certificate would do, whatever host it is for.
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }
}
