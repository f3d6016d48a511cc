package dev.dibs.client.wire;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.dibs.client.api.Codec;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.Type;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The application's payloads and results, to and from the JSON text that travels. Both ways throw
 * IllegalArgumentException for a value that does not fit.
 */
public final class Values {
  private final @Nullable Codec codec;
  private volatile @Nullable ObjectMapper mapper;

  /** With no mapper, one is made when it is first needed. */
  public Values(@Nullable ObjectMapper mapper) {
    this(mapper, null);
  }

  private Values(@Nullable ObjectMapper mapper, @Nullable Codec codec) {
    this.mapper = mapper;
    this.codec = codec;
  }

  public static Values of(Codec codec) {
    return new Values(null, codec);
  }

  /** The value as it is now: what its owner changes later does not reach the node. */
  public JsonNode toJson(@Nullable Object value) {
    if (value == null) {
      return NullNode.getInstance();
    } else if (value instanceof String text) {
      return JsonNodeFactory.instance.textNode(text);
    } else if (value instanceof Boolean flag) {
      return JsonNodeFactory.instance.booleanNode(flag);
    } else if (value instanceof Integer || value instanceof Long) {
      return Json.number(((Number) value).longValue());
    } else if (value instanceof Future) {
      throw cannotHold(value, "wait for its value", null);
    }
    try {
      return checked(value instanceof JsonNode tree ? Json.write(tree) : write(value));
    } catch (IOException e) {
      String reason =
          e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
      throw cannotHold(value, String.valueOf(reason).replaceFirst("(?s): enable `.*", ""), e);
    } catch (StackOverflowError e) {
      throw cannotHold(value, "it contains itself", e);
    }
  }

  public @Nullable Object fromJson(JsonNode value, Type type) {
    if (type.equals(JsonNode.class)) {
      return Json.tree(value);
    }
    try {
      if (codec != null) {
        return codec.read(Json.write(value), type);
      }
      return mapper()
          .readerFor(mapper().constructType(type))
          // Where the type leaves the choice open, as a Map does, a double would lose digits.
          .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .readValue(Json.write(value));
    } catch (IOException | ArithmeticException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private String write(Object value) throws IOException {
    if (codec != null) {
      return codec.write(value);
    }
    return mapper()
        .writer()
        .without(SerializationFeature.INDENT_OUTPUT)
        .without(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
        .writeValueAsString(value);
  }

  /** Jackson writes NaN and a custom serializer's raw text unchecked, and neither may be JSON. */
  private static JsonNode checked(String text) throws IOException {
    try (JsonParser parser = Json.parser(new StringReader(text))) {
      JsonToken first = parser.nextToken();
      if (first == null || !(first.isStructStart() || first.isNumeric())) {
        // Text may be a field that the library itself reads, such as a key.
        return Json.parse(text);
      } else if (parser.skipChildren().nextToken() != null) {
        throw new IOException("it was written as several values");
      }
      return Json.raw(text);
    }
  }

  private static IllegalArgumentException cannotHold(
      Object value, String reason, @Nullable Throwable cause) {
    return new IllegalArgumentException(
        "JSON cannot hold this " + value.getClass().getName() + ": " + reason, cause);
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
              // A time is ISO 8601 text, and comes back in the offset and zone that it had.
              .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
              .disable(SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
              .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
              .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
              .build();
      mapper = made;
    }
    return made;
  }
}
