package dev.dibs.client.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** How the generated methods of {@link Functions} send a request and read its reply. */
abstract class Caller {
  /** The request of a method that takes its fields as parameters. */
  static final class Fields extends Request<Fields> {}

  abstract JsonNode call(String function, JsonNode request);

  abstract JsonNode toJson(Object value);

  final <T> T send(String function, Request<?> request, Class<T> reply) {
    return Replies.read(call(function, request.toJson(this::toJson)), reply);
  }

  final <T> Page<T> page(String function, Request<?> request, String field, Class<T> item) {
    return page(function, request.toJson(this::toJson), field, item);
  }

  private <T> Page<T> page(String function, ObjectNode request, String field, Class<T> item) {
    JsonNode reply = call(function, request);
    return new Page<>(
        Replies.readAll(reply.path(field), item),
        reply.path("cursor").textValue(),
        cursor -> page(function, request.deepCopy().put("cursor", cursor), field, item));
  }
}
