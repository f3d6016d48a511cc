package dev.dibs.client.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a request. A setter changes this request and returns it; a field that is not set
 * gets the server's default.
 *
 * @param <R> the request's own type
 */
public abstract class Request<R extends Request<R>> {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** A value of the application's, which its own mapper writes. */
  private record AnyJson(Object value) {}

  private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

  Request() {}

  /** Sets a field by its name, such as one that is newer than this library. */
  @SuppressWarnings("unchecked")
  public final R with(String field, @Nullable Object value) {
    fields.put(field, value);
    return (R) this;
  }

  /** The request as it is sent. The encoder writes payloads and results. */
  public final ObjectNode toJson(Function<Object, JsonNode> encoder) {
    ObjectNode object = NODES.objectNode();
    fields.forEach((name, value) -> object.set(name, encode(value, encoder)));
    return object;
  }

  final R withJson(String field, @Nullable Object value) {
    return with(field, value == null ? null : new AnyJson(value));
  }

  private static JsonNode encode(@Nullable Object value, Function<Object, JsonNode> encoder) {
    if (value == null) {
      return NODES.nullNode();
    } else if (value instanceof AnyJson any) {
      return encoder.apply(any.value());
    } else if (value instanceof Request<?> request) {
      return request.toJson(encoder);
    } else if (value instanceof List<?> items) {
      ArrayNode array = NODES.arrayNode();
      items.forEach(item -> array.add(encode(item, encoder)));
      return array;
    } else if (value instanceof Enum<?> constant) {
      return NODES.textNode(constant.name().toLowerCase(Locale.ROOT));
    } else if (value instanceof BigDecimal decimal) {
      return NODES.textNode(decimal.toPlainString());
    }
    boolean isItsText =
        value instanceof Duration
            || value instanceof Instant
            || value instanceof LocalDate
            || value instanceof ZoneId;
    return isItsText ? NODES.textNode(value.toString()) : encoder.apply(value);
  }
}
