package dev.dibs.trigger.lambda;

import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Trees;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Events in the forms that AWS documents for each source. */
final class LambdaEvents {
  private LambdaEvents() {}

  static ObjectNode direct(String function, JsonNode input) {
    return obj("function", function, "input", input);
  }

  /** The messages' ids are m0, m1 and so on. */
  static ObjectNode sqs(String sqsQueue, List<?> bodies) {
    return obj(
        "Records",
        Trees.arrayOf(
            bodies.size(),
            i ->
                obj("messageId", "m" + i, "receiptHandle", UUID.randomUUID())
                    .put("body", bodies.get(i).toString())
                    .put("eventSource", "aws:sqs")
                    .put("eventSourceARN", "arn:aws:sqs:us-east-1:123456789012:" + sqsQueue)
                    .put("awsRegion", "us-east-1")
                    .setAll(Trees.obj("attributes", obj("ApproximateReceiveCount", "1")))));
  }

  static ObjectNode eventBridge(String source, String detailType, Object detail) {
    return obj("version", "0", "id", UUID.randomUUID(), "detail-type", detailType, "detail", detail)
        .put("source", source)
        .put("account", "123456789012")
        .put("time", "2026-01-02T03:04:05Z")
        .put("region", "us-east-1");
  }

  static ObjectNode scheduled() {
    return eventBridge("aws.events", "Scheduled Event", obj());
  }

  /** A REST API's POST, in payload format 1.0. */
  static ObjectNode rest(String path, Map<String, String> headers, Object body) {
    return obj("resource", "/{proxy+}", "path", path, "httpMethod", "POST", "headers", headers)
        .put("body", body.toString())
        .put("isBase64Encoded", false)
        .putNull("queryStringParameters")
        .setAll(
            obj(
                "multiValueHeaders",
                lists(headers),
                "requestContext",
                obj("stage", "prod", "path", "/prod" + path)));
  }

  /** A load balancer's POST. Its target group sends headers in one of two forms. */
  static ObjectNode balanced(
      String path, Map<String, String> headers, Object body, boolean multiValue) {
    return obj("requestContext", obj("elb", obj("targetGroupArn", "arn")), "httpMethod", "POST")
        .put("path", path)
        .put("body", body.toString())
        .put("isBase64Encoded", false)
        .setAll(multiValue ? obj("multiValueHeaders", lists(headers)) : obj("headers", headers));
  }

  private static ObjectNode lists(Map<String, String> headers) {
    ObjectNode lists = obj();
    headers.forEach((name, value) -> lists.putArray(name).add(value));
    return lists;
  }

  /** A function URL's request, in payload format 2.0. */
  static ObjectNode http(String method, String path, Map<String, String> headers, Object body) {
    JsonNode request = obj("method", method, "path", path, "sourceIp", "192.0.2.1");
    ObjectNode event =
        obj("headers", headers, "requestContext", obj("stage", "$default", "http", request))
            .put("version", "2.0")
            .put("routeKey", "$default")
            .put("rawPath", path)
            .put("rawQueryString", "")
            .put("isBase64Encoded", false);
    return body.toString().isEmpty() ? event : event.put("body", body.toString());
  }
}
