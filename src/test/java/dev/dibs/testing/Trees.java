package dev.dibs.testing;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Short ways to write and read JSON. Numbers keep every digit. */
public final class Trees {
  private static final JsonMapper STRICT =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNumberLength(1 << 20).build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();
  private static final JsonMapper RELAXED =
      STRICT
          .rebuild()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .enable(JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();

  private Trees() {}

  /** An object from names and values in turn: {@code obj("queue", "mail", "limit", 2)}. */
  public static ObjectNode obj(@Nullable Object... namesAndValues) {
    if (namesAndValues.length % 2 != 0) {
      throw new IllegalArgumentException("each name needs a value");
    }
    ObjectNode object = STRICT.createObjectNode();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      object.set(String.valueOf(namesAndValues[i]), tree(namesAndValues[i + 1]));
    }
    return object;
  }

  public static ArrayNode arr(@Nullable Object... values) {
    ArrayNode array = STRICT.createArrayNode();
    for (Object value : values) {
      array.add(tree(value));
    }
    return array;
  }

  /** An array of {@code count} items, each made from its index. */
  public static ArrayNode arrayOf(int count, IntFunction<Object> item) {
    ArrayNode array = STRICT.createArrayNode();
    for (int i = 0; i < count; i++) {
      array.add(tree(item.apply(i)));
    }
    return array;
  }

  /** A value that is sent exactly as written. */
  public static JsonNode raw(String text) {
    return new POJONode(new RawValue(text));
  }

  /** Parses JSON that may have bare names and single quotes: {@code json("{queue: 'mail'}")}. */
  public static JsonNode json(String text) {
    return read(RELAXED, text);
  }

  /** Parses strict JSON. */
  public static JsonNode parse(String text) {
    return read(STRICT, text);
  }

  public static List<JsonNode> list(JsonNode array) {
    if (!array.isArray()) {
      throw new AssertionError("expected an array but got " + array);
    }
    List<JsonNode> items = new ArrayList<>();
    array.forEach(items::add);
    return items;
  }

  /** One field of each item, as text: {@code texts(reply.get("jobs"), "id")}. */
  public static List<String> texts(JsonNode array, String field) {
    return list(array).stream().map(item -> text(item, field)).toList();
  }

  /** A field as text. Fails when the field is missing. */
  public static String text(JsonNode object, String field) {
    if (!object.has(field)) {
      throw new AssertionError("no field " + field + " in " + object);
    }
    JsonNode value = object.get(field);
    return value.isContainerNode() ? value.toString() : value.asText();
  }

  private static JsonNode tree(@Nullable Object value) {
    if (value == null) {
      return NullNode.getInstance();
    }
    if (value instanceof JsonNode node) {
      return node;
    }
    // Parsed, so that the node is of the same class as the one in a reply, and equal to it.
    if (value instanceof Number || value instanceof Boolean) {
      return parse(value.toString());
    }
    if (value instanceof Iterable<?> items) {
      ArrayNode array = STRICT.createArrayNode();
      items.forEach(item -> array.add(tree(item)));
      return array;
    }
    if (value instanceof Map<?, ?> map) {
      ObjectNode object = STRICT.createObjectNode();
      map.forEach((name, item) -> object.set(String.valueOf(name), tree(item)));
      return object;
    }
    return TextNode.valueOf(value.toString());
  }

  private static JsonNode read(JsonMapper mapper, String text) {
    try {
      return mapper.readTree(text);
    } catch (JsonProcessingException e) {
      throw new AssertionError("not JSON: " + text.substring(0, Math.min(500, text.length())), e);
    }
  }
}
