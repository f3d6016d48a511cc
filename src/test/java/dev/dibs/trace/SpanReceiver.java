package dev.dibs.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An OTLP collector on loopback, which reads just enough protobuf to see the spans. */
final class SpanReceiver implements AutoCloseable {
  /** Each id has the form trace-span, as in a traceparent. */
  record Span(String name, String id, String parent, List<String> links, String text) {}

  private final List<Span> spans = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  /** It takes only what has this X-Token header. */
  SpanReceiver(String token) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/v1/traces",
        exchange -> {
          try (exchange) {
            byte[] export = exchange.getRequestBody().readAllBytes();
            if (token.equals(exchange.getRequestHeaders().getFirst("X-Token"))) {
              fields(export, 1).stream()
                  .flatMap(resource -> fields(resource, 2).stream())
                  .flatMap(scope -> fields(scope, 2).stream())
                  .forEach(span -> spans.add(read(span)));
            }
            exchange.sendResponseHeaders(200, -1);
          }
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  List<Span> spans() {
    return List.copyOf(spans);
  }

  private static Span read(byte[] span) {
    return new Span(
        new String(fields(span, 5).get(0), UTF_8),
        id(span, 2),
        fields(span, 4).isEmpty() ? "" : id(span, 4),
        fields(span, 13).stream().map(link -> id(link, 2)).toList(),
        new String(span, UTF_8));
  }

  private static String id(byte[] message, int spanField) {
    HexFormat hex = HexFormat.of();
    return hex.formatHex(fields(message, 1).get(0))
        + "-"
        + hex.formatHex(fields(message, spanField).get(0));
  }

  private static List<byte[]> fields(byte[] message, int number) {
    List<byte[]> found = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(message); in.hasRemaining(); ) {
      int tag = varint(in);
      int kind = tag & 7;
      int length = kind == 1 ? 8 : kind == 5 ? 4 : varint(in);
      byte[] value = new byte[kind == 0 ? 0 : length];
      in.get(value);
      if (tag >> 3 == number) {
        found.add(value);
      }
    }
    return found;
  }

  private static int varint(ByteBuffer in) {
    int first = in.get();
    return first >= 0 ? first : (first & 127) | (varint(in) << 7);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
