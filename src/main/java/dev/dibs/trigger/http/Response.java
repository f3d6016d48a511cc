package dev.dibs.trigger.http;

import dev.dibs.api.Problem;
import dev.dibs.api.json.Wire;
import java.util.Map;

/** An HTTP reply that is yet to be sent. */
public final class Response {
  private final int status;
  private final Map<String, String> headers;
  private final byte[] body;

  public Response(int status, Map<String, String> headers, byte[] body) {
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  public static Response json(byte[] body) {
    return new Response(200, Map.of("Content-Type", "application/json"), body);
  }

  public static Response of(Problem problem) {
    return new Response(problem.status(), problem.headers(), Wire.write(problem.body()));
  }

  int status() {
    return status;
  }

  Map<String, String> headers() {
    return headers;
  }

  byte[] body() {
    return body;
  }
}
