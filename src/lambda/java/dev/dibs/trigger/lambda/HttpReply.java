package dev.dibs.trigger.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.json.Wire;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;

/**
 * Writes the router's reply as an invocation's response, in the first form that fits: text, Base64,
 * or gzip.
 *
 * @param multiValue whether the headers have to be lists
 */
record HttpReply(HttpFront front, boolean multiValue, boolean acceptsGzip) {
  /** If no form fits, it deals with the jobs that the call claimed, and writes a refusal. */
  byte[] write(InMemoryExchange.Response response, Invocation invocation) {
    Map<String, String> headers = lowerCase(response.headers());
    byte[] body = response.body();
    boolean text = Wire.isUtf8(body);
    byte[] json = envelope(response.status(), headers, body, !text);
    if (!fits(json) && text && front.decodesBase64()) {
      json = envelope(response.status(), headers, body, true);
    }
    if (!fits(json) && acceptsGzip && front.decodesBase64()) {
      headers.put("content-encoding", "gzip");
      json = envelope(response.status(), headers, gzip(body), true);
    }
    if (fits(json)) {
      return json;
    }
    String cause =
        "the reply is %d bytes once encoded, and %s carries at most %d"
            .formatted(json.length, front.carrier(), front.responseBytes());
    Optional<OversizedJob> alone =
        invocation.hasClaimed() ? OversizedJob.in(body) : Optional.empty();
    Problem problem = alone.isPresent() ? alone.get().fail(cause, invocation) : tooLarge(cause);
    invocation.dropReply();
    return envelope(
        problem.status(),
        lowerCase(problem.headers().entrySet()),
        Wire.write(problem.body()),
        false);
  }

  private boolean fits(byte[] json) {
    return json.length <= front.responseBytes();
  }

  private Problem tooLarge(String cause) {
    return new Problem(
        ErrorCode.TOO_LARGE,
        cause
            + ": ask for less with limit, "
            + (front.decodesBase64() && !acceptsGzip ? "send Accept-Encoding: gzip, " : "")
            + "or invoke the function directly. What the call wrote stands, but for its claim");
  }

  private byte[] envelope(int status, Map<String, String> headers, byte[] body, boolean base64) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("statusCode", status);
    if (front == HttpFront.LOAD_BALANCER) {
      fields.put("statusDescription", HttpResponseStatus.valueOf(status).toString());
    }
    Map<String, Object> values = new LinkedHashMap<>();
    headers.forEach((name, value) -> values.put(name, multiValue ? List.of(value) : value));
    fields.put(multiValue ? "multiValueHeaders" : "headers", values);
    fields.put("isBase64Encoded", base64);
    fields.put("body", base64 ? Base64.getEncoder().encodeToString(body) : new String(body, UTF_8));
    return Wire.write(fields);
  }

  private static Map<String, String> lowerCase(Iterable<Map.Entry<String, String>> sent) {
    Map<String, String> headers = new LinkedHashMap<>();
    for (Map.Entry<String, String> header : sent) {
      headers.merge(
          header.getKey().toLowerCase(Locale.ROOT), header.getValue(), (a, b) -> a + "," + b);
    }
    headers.remove("content-length");
    headers.remove("transfer-encoding");
    return headers;
  }

  private static byte[] gzip(byte[] body) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }
}
