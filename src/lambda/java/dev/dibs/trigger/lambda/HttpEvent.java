package dev.dibs.trigger.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import dev.dibs.api.json.RawJson;
import dev.dibs.api.json.Wire;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** A request from a function URL or an API Gateway HTTP API, in payload format 2.0. */
final class HttpEvent {
  private HttpEvent() {}

  static Answer answer(RawJson.Members event, Invocation invocation) {
    RawJson.Members context = event.required("requestContext").members();
    RawJson.Members http = context.required("http").members();
    String path = withoutStage(event.required("rawPath").string(), context.stringOr("stage", ""));
    String query = event.stringOr("rawQueryString", "");
    HttpRequest request =
        new DefaultHttpRequest(
            HttpVersion.HTTP_1_1,
            HttpMethod.valueOf(http.required("method").string()),
            query.isEmpty() ? path : path + "?" + query);
    byte[] body = body(event);
    addHeaders(event, request.headers(), body.length);
    // Always there, so that a keyless function refuses the request as a forwarded one.
    request.headers().add("X-Forwarded-For", http.stringOr("sourceIp", "unknown"));

    InMemoryExchange.Response response =
        invocation.await(() -> InMemoryExchange.send(request, body));

    boolean tickOrEvent = path.equals("/tick") || path.equals("/") || path.startsWith("/events/");
    boolean accepted = request.method().equals(HttpMethod.POST) && response.status() / 100 == 2;
    return new Answer(write(response), tickOrEvent && accepted);
  }

  /** API Gateway puts a stage other than the default in front of the path. */
  private static String withoutStage(String path, String stage) {
    String prefix = "/" + stage;
    if (stage.isEmpty() || !(path + "/").startsWith(prefix + "/")) {
      return path;
    }
    return path.equals(prefix) ? "/" : path.substring(prefix.length());
  }

  private static byte[] body(RawJson.Members event) {
    String text = event.stringOr("body", "");
    boolean base64 =
        event.has("isBase64Encoded")
            && event.required("isBase64Encoded").kind() == JsonToken.VALUE_TRUE;
    return base64 ? Base64.getDecoder().decode(text) : text.getBytes(UTF_8);
  }

  private static void addHeaders(RawJson.Members event, HttpHeaders headers, int bodyLength) {
    headers.set(HttpHeaderNames.HOST, "lambda");
    if (event.has("headers")) {
      Map<String, RawJson> sent = event.required("headers").members().byName();
      sent.forEach((name, value) -> headers.set(name, value.string().strip()));
    }
    // These were about the client's connection, which ended at AWS.
    headers
        .remove(HttpHeaderNames.EXPECT)
        .remove(HttpHeaderNames.TRANSFER_ENCODING)
        .remove(HttpHeaderNames.CONNECTION)
        .remove(HttpHeaderNames.UPGRADE)
        .setInt(HttpHeaderNames.CONTENT_LENGTH, bodyLength);
  }

  private static byte[] write(InMemoryExchange.Response response) {
    Map<String, String> headers = new LinkedHashMap<>();
    for (Map.Entry<String, String> header : response.headers()) {
      headers.merge(
          header.getKey().toLowerCase(Locale.ROOT), header.getValue(), (a, b) -> a + "," + b);
    }
    headers.remove("content-length");
    headers.remove("transfer-encoding");
    byte[] body = response.body();
    boolean text = Wire.isUtf8(body);
    return Wire.write(
        Map.of(
            "statusCode",
            response.status(),
            "headers",
            headers,
            "isBase64Encoded",
            !text,
            "body",
            text ? new String(body, UTF_8) : Base64.getEncoder().encodeToString(body)));
  }
}
