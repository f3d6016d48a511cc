package dev.dibs.trigger.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import dev.dibs.api.json.RawJson;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Pattern;

/** A request from a function URL, API Gateway or a load balancer. */
final class HttpEvent {
  private static final Pattern GZIP =
      Pattern.compile("(?i)\\bgzip\\b(?!\\s*;\\s*q=0(\\.0*)?\\s*(,|$))");

  private HttpEvent() {}

  static Answer answer(RawJson.Members event, Invocation invocation) {
    RawJson.Members context = event.required("requestContext").members();
    HttpFront front = HttpFront.of(event, context);
    HttpRequest request =
        front == HttpFront.VERSION_2 ? version2(event, context) : version1(event, context);
    byte[] body = body(event);
    addHeaders(event, request.headers(), body.length);
    // Always there, so that a keyless function refuses the request as a forwarded one.
    request.headers().add("X-Forwarded-For", "unknown");
    HttpReply reply =
        new HttpReply(
            front,
            front == HttpFront.LOAD_BALANCER && event.has("multiValueHeaders"),
            request.headers().getAll(HttpHeaderNames.ACCEPT_ENCODING).stream()
                .anyMatch(GZIP.asPredicate()));

    InMemoryExchange.Response response =
        invocation.await(
            () ->
                InMemoryExchange.send(
                    request,
                    body,
                    caller -> invocation.watch(caller.withReplyBytes(front.claimBytes()))));
    if (response.status() != 200) {
      // The router has begun to give back any jobs; this waits for it.
      invocation.dropReply();
    }
    String path = request.uri().split("\\?", 2)[0];
    boolean tickOrEvent = path.equals("/tick") || path.equals("/") || path.startsWith("/events/");
    boolean accepted = request.method().equals(HttpMethod.POST) && response.status() / 100 == 2;
    return new Answer(reply.write(response, invocation), tickOrEvent && accepted);
  }

  private static HttpRequest version2(RawJson.Members event, RawJson.Members context) {
    String path = withoutStage(event.required("rawPath").string(), context.stringOr("stage", ""));
    String query = event.stringOr("rawQueryString", "");
    return request(
        context.required("http").members().required("method"),
        query.isEmpty() ? path : path + "?" + query);
  }

  /** A load balancer's too. No route of Dibs reads a query, so it is left out. */
  private static HttpRequest version1(RawJson.Members event, RawJson.Members context) {
    // Only an HTTP API gives a version, and only its paths have the stage.
    String stage = event.has("version") ? context.stringOr("stage", "") : "";
    return request(
        event.required("httpMethod"), withoutStage(event.required("path").string(), stage));
  }

  private static HttpRequest request(RawJson method, String uri) {
    return new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.valueOf(method.string()), uri);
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
    if (event.has("multiValueHeaders")) {
      Map<String, RawJson> sent = event.required("multiValueHeaders").members().byName();
      sent.forEach(
          (name, values) ->
              headers.set(
                  name, values.items().stream().map(value -> value.string().strip()).toList()));
    }
    // These were about the client's connection, which ended at AWS.
    headers
        .remove(HttpHeaderNames.EXPECT)
        .remove(HttpHeaderNames.TRANSFER_ENCODING)
        .remove(HttpHeaderNames.CONNECTION)
        .remove(HttpHeaderNames.UPGRADE)
        .setInt(HttpHeaderNames.CONTENT_LENGTH, bodyLength);
  }
}
