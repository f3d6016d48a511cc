package dev.dibs.client.wire;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * The application's payloads and results, to and from JSON. Both ways throw
 * IllegalArgumentException for a value that does not fit.
 */
public final class Values {
  private volatile @Nullable ObjectMapper mapper;

  /** With no mapper, one is made when it is first needed. */
  public Values(@Nullable ObjectMapper mapper) {
    this.mapper = mapper;
  }

  public JsonNode toJson(@Nullable Object value) {
    if (value == null) {
      return NullNode.getInstance();
    } else if (value instanceof JsonNode tree) {
      return tree;
    } else if (value instanceof String text) {
      return JsonNodeFactory.instance.textNode(text);
    } else if (value instanceof Boolean flag) {
      return JsonNodeFactory.instance.booleanNode(flag);
    } else if (value instanceof Integer || value instanceof Long) {
      return Json.number(((Number) value).longValue());
    }
    try {
      // Through text, so that decimals keep their digits, and NaN is refused and not quoted.
      return Json.parse(
          mapper()
              .writer()
              .without(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
              .writeValueAsString(value));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "JSON cannot hold this " + value.getClass().getName() + ": " + reason(e), e);
    } catch (StackOverflowError e) {
      throw new IllegalArgumentException("JSON cannot hold a value that contains itself", e);
    }
  }

  public @Nullable Object fromJson(JsonNode value, Type type) {
    if (type.equals(JsonNode.class)) {
      return value;
    }
    try {
      return mapper().treeToValue(value, mapper().constructType(type));
    } catch (JsonProcessingException | ArithmeticException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static String reason(JsonProcessingException e) {
    return String.valueOf(e.getOriginalMessage()).replaceFirst("(?s): enable `.*", "");
  }

  private ObjectMapper mapper() {
    ObjectMapper made = mapper;
    if (made == null) {
      made =
          JsonMapper.builder()
              .findAndAddModules()
              // A newer producer may add a field, but 1.5 is never read as 1.
              .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
              .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
              .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
              .build();
      mapper = made;
    }
    return made;
  }
}
