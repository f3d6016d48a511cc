package dev.dibs.client.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * An HTTP reply.
 *
 * @param headers by their names in lower case
 * @param keepsAlive whether its connection can carry another request
 */
public record Reply(int status, Map<String, String> headers, String body, boolean keepsAlive) {
  private static final Pattern STATUS_LINE = Pattern.compile("HTTP/1\\.([01]) (\\d{3})( .*)?");
  private static final int LONGEST_LINE = 64 << 10;
  private static final int MOST_HEADERS = 500;

  /** Far more than Dibs sends, so that a wrong address cannot fill the heap. */
  private static final int LARGEST_BODY = 64 << 20;

  static Reply read(InputStream in) throws IOException {
    Reply head = readHead(in);
    String length = head.headers.get("content-length");
    boolean keepsAlive = head.keepsAlive;
    byte[] body;
    if (head.status == 204 || head.status == 304) {
      body = new byte[0];
    } else if (head.says("transfer-encoding", "chunked")) {
      body = chunks(in);
    } else if (length != null) {
      body = exactly(in, size(length, 10));
    } else {
      body = toTheEnd(in);
      keepsAlive = false;
    }
    if (head.says("content-encoding", "gzip") && body.length > 0) {
      try (InputStream unzipped = new GZIPInputStream(new ByteArrayInputStream(body), 8192)) {
        body = toTheEnd(unzipped);
      }
    }
    return new Reply(
        head.status,
        head.headers,
        new String(body, UTF_8),
        keepsAlive && !head.says("connection", "close"));
  }

  /** Reads up to the body, past any interim reply such as 100 Continue. */
  static Reply readHead(InputStream in) throws IOException {
    while (true) {
      Matcher first = STATUS_LINE.matcher(line(in));
      if (!first.matches()) {
        throw new ProtocolException("what came is not HTTP");
      }
      Map<String, String> headers = headers(in);
      int status = Integer.parseInt(first.group(2));
      if (status >= 200) {
        return new Reply(status, headers, "", first.group(1).equals("1"));
      }
    }
  }

  private boolean says(String header, String word) {
    return headers.getOrDefault(header, "").toLowerCase(Locale.ROOT).contains(word);
  }

  private static Map<String, String> headers(InputStream in) throws IOException {
    Map<String, String> headers = new HashMap<>();
    for (String line = line(in); !line.isEmpty(); line = line(in)) {
      int colon = line.indexOf(':');
      if (colon < 0 || headers.size() == MOST_HEADERS) {
        throw new ProtocolException("its headers are malformed");
      }
      headers.put(
          line.substring(0, colon).toLowerCase(Locale.ROOT), line.substring(colon + 1).strip());
    }
    return headers;
  }

  private static byte[] chunks(InputStream in) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    while (true) {
      int size = size(line(in).split(";", 2)[0], 16);
      if (size == 0) {
        headers(in); // The trailer ends as the headers do.
        return body.toByteArray();
      }
      checkSize((long) body.size() + size);
      body.writeBytes(exactly(in, size));
      line(in);
    }
  }

  private static byte[] exactly(InputStream in, int size) throws IOException {
    byte[] bytes = in.readNBytes(size);
    if (bytes.length < size) {
      throw closed();
    }
    return bytes;
  }

  private static byte[] toTheEnd(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(LARGEST_BODY + 1);
    checkSize(bytes.length);
    return bytes;
  }

  private static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw closed();
      } else if (line.length() == LONGEST_LINE) {
        throw new ProtocolException("what came is not HTTP");
      } else if (next != '\r') {
        line.append((char) next);
      }
    }
    return line.toString();
  }

  private static int size(String digits, int radix) throws ProtocolException {
    try {
      return checkSize(Long.parseLong(digits.strip(), radix));
    } catch (NumberFormatException e) {
      throw new ProtocolException("its length is not a number");
    }
  }

  private static int checkSize(long size) throws ProtocolException {
    if (size < 0 || size > LARGEST_BODY) {
      throw new ProtocolException("it is larger than any of Dibs' replies");
    }
    return (int) size;
  }

  private static EOFException closed() {
    return new EOFException("the connection was closed");
  }
}
