package dev.dibs.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * JSON trees whose numbers stay digit for digit. There is no ObjectMapper here: making one takes
 * longer than most commands do.
 */
public final class JsonTrees {
  private static final int LONGEST_TOKEN = 5 << 20;
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(LONGEST_TOKEN)
                  .maxNameLength(LONGEST_TOKEN)
                  .maxStringLength(LONGEST_TOKEN)
                  .build())
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
          .build();

  private JsonTrees() {}

  /** An object from names and values in turn. A null value leaves its field out. */
  public static ObjectNode object(@Nullable Object... namesAndValues) {
    ObjectNode object = NODES.objectNode();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      Object value = namesAndValues[i + 1];
      if (value != null) {
        object.set(String.valueOf(namesAndValues[i]), of(value));
      }
    }
    return object;
  }

  public static ArrayNode array() {
    return NODES.arrayNode();
  }

  /** A tree as it is; a number, flag or list as its like; anything else as its text. */
  public static JsonNode of(Object value) {
    if (value instanceof JsonNode node) {
      return node;
    } else if (value instanceof Integer || value instanceof Long) {
      return new Digits(value.toString());
    } else if (value instanceof Boolean flag) {
      return NODES.booleanNode(flag);
    } else if (value instanceof Iterable<?> items) {
      ArrayNode array = array();
      items.forEach(item -> array.add(of(item)));
      return array;
    }
    return NODES.textNode(value.toString());
  }

  /** Reads exactly one value. */
  public static JsonNode parse(String text) throws JsonProcessingException {
    try (JsonParser parser = FACTORY.createParser(text)) {
      parser.nextToken();
      JsonNode value = read(parser, Long.MAX_VALUE);
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "There is more text after the value");
      }
      return value;
    } catch (JsonProcessingException e) {
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads JSON that the user typed, which the message calls by this name. */
  public static JsonNode parseArgument(String name, String text) {
    try {
      return parse(text.startsWith("\uFEFF") ? text.substring(1) : text);
    } catch (JsonProcessingException e) {
      throw Failure.badInput(name + " is not JSON: " + explain(e));
    }
  }

  /** Jackson's message, without its advice on Java settings. */
  public static String explain(JsonProcessingException e) {
    return e.getOriginalMessage()
        .replaceAll(
            "(?s)(: enable `| \\(not recognized as one| \\((for \\w+ starting|start marker)).*", "")
        .replaceAll(", from `[^`]*`", "");
  }

  public static JsonParser parser(Reader source) throws IOException {
    return FACTORY.createParser(source);
  }

  /** Reads the value at the parser's current token, giving up past this offset in the source. */
  public static JsonNode read(JsonParser parser, long lastOffset) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == null) {
      throw new JsonParseException(parser, "There is no value");
    }
    if (lastOffset != Long.MAX_VALUE && parser.currentLocation().getCharOffset() > lastOffset) {
      throw new JsonParseException(parser, "The value is too large");
    }
    return switch (token) {
      case START_OBJECT -> readObject(parser, lastOffset);
      case START_ARRAY -> {
        ArrayNode array = array();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(read(parser, lastOffset));
        }
        yield array;
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Digits(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(token == JsonToken.VALUE_TRUE);
      case VALUE_NULL -> NODES.nullNode();
      default -> NODES.textNode(parser.getText());
    };
  }

  private static ObjectNode readObject(JsonParser parser, long lastOffset) throws IOException {
    ObjectNode object = NODES.objectNode();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (object.replace(name, read(parser, lastOffset)) != null) {
        throw new JsonParseException(parser, "The field \"" + name + "\" is repeated");
      }
    }
    return object;
  }

  public static byte[] bytes(JsonNode value) {
    return render(value, false);
  }

  public static String compact(JsonNode value) {
    return new String(render(value, false), UTF_8);
  }

  public static String pretty(JsonNode value) {
    return new String(render(value, true), UTF_8);
  }

  /** A field's text: empty if it is missing or null, and JSON if it is an object or a list. */
  public static String text(JsonNode object, String field) {
    JsonNode value = object.path(field);
    return value.isContainerNode() ? compact(value) : value.isNull() ? "" : value.asText();
  }

  private static byte[] render(JsonNode value, boolean indented) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
      if (indented) {
        Separators separators =
            Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator("");
        out.setPrettyPrinter(
            new DefaultPrettyPrinter(separators)
                .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE));
      }
      write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void write(JsonNode value, JsonGenerator out) throws IOException {
    switch (value.getNodeType()) {
      case OBJECT -> {
        out.writeStartObject();
        for (Map.Entry<String, JsonNode> field : value.properties()) {
          out.writeFieldName(field.getKey());
          write(field.getValue(), out);
        }
        out.writeEndObject();
      }
      case ARRAY -> {
        out.writeStartArray();
        for (JsonNode item : value) {
          write(item, out);
        }
        out.writeEndArray();
      }
      case NUMBER -> out.writeNumber(value.asText());
      case STRING -> out.writeString(value.asText());
      case BOOLEAN -> out.writeBoolean(value.asBoolean());
      default -> out.writeNull();
    }
  }
}
