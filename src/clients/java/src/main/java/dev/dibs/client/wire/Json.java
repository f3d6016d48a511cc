package dev.dibs.client.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.PrettyPrinter;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * JSON trees through which all that the server accepts passes unchanged: numbers digit for digit,
 * repeated names and lone surrogates. It needs no ObjectMapper, which is slow to make.
 */
public final class Json {
  private static final int LONGEST_TOKEN = 5 << 20;
  private static final int LONGEST_SAFE_LONG = 18;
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
          .build();

  private Json() {}

  public static ObjectNode object() {
    return NODES.objectNode();
  }

  /** The node that reading this number gives. */
  public static JsonNode number(long value) {
    return value == (int) value ? NODES.numberNode((int) value) : NODES.numberNode(value);
  }

  /** A value that is carried as this text, which must be JSON, and is written as it is. */
  public static JsonNode raw(String text) {
    return NODES.rawValueNode(new RawValue(text));
  }

  /** The same value with each of its raw parts parsed, for code that looks inside. */
  public static JsonNode tree(JsonNode value) {
    if (value instanceof ObjectNode object) {
      ObjectNode copy = object();
      object.properties().forEach(field -> copy.set(field.getKey(), tree(field.getValue())));
      return copy;
    } else if (value instanceof ArrayNode array) {
      ArrayNode copy = NODES.arrayNode(array.size());
      array.forEach(item -> copy.add(tree(item)));
      return copy;
    }
    try {
      return value.isPojo() ? parse(rawText(value)) : value;
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e.getOriginalMessage(), e);
    }
  }

  /**
   * Reads a reply or a pushed job. Each payload, result or other value of the application's that is
   * an object, an array or a number stays {@link #raw}.
   */
  public static JsonNode parseReply(String text) throws JsonProcessingException {
    char[] source = text.toCharArray();
    return readWhole(source, parser -> readReply(parser, source));
  }

  private static JsonNode readReply(JsonParser parser, char[] source) throws IOException {
    if (parser.isExpectedStartArrayToken()) {
      ArrayNode array = NODES.arrayNode();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        array.add(readReply(parser, source));
      }
      return array;
    } else if (!parser.isExpectedStartObjectToken()) {
      return read(parser, Long.MAX_VALUE);
    }
    ObjectNode object = object();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      JsonToken first = parser.nextToken();
      if (!ValueFields.NAMES.contains(name) || !(first.isStructStart() || first.isNumeric())) {
        object.set(name, readReply(parser, source));
      } else if (first.isNumeric()) {
        object.set(name, raw(parser.getText()));
      } else {
        int start = (int) parser.currentLocation().getCharOffset() - 1;
        int end = (int) parser.skipChildren().currentLocation().getCharOffset();
        object.set(name, raw(new String(source, start, end - start)));
      }
    }
    return object;
  }

  private static String rawText(JsonNode value) {
    if (value instanceof POJONode node && node.getPojo() instanceof RawValue raw) {
      return raw.rawValue().toString();
    }
    throw new IllegalArgumentException("a JSON tree may not hold a Java object");
  }

  public static JsonParser parser(Reader source) throws IOException {
    return FACTORY.createParser(source);
  }

  /** Reads exactly one value. */
  public static JsonNode parse(String text) throws JsonProcessingException {
    return readWhole(text.toCharArray(), parser -> read(parser, Long.MAX_VALUE));
  }

  private interface Reading {
    JsonNode from(JsonParser parser) throws IOException;
  }

  private static JsonNode readWhole(char[] source, Reading reading) throws JsonProcessingException {
    try (JsonParser parser = FACTORY.createParser(source)) {
      parser.nextToken();
      JsonNode value = reading.from(parser);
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
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(read(parser, lastOffset));
        }
        yield array;
      }
      case VALUE_NUMBER_INT -> {
        String text = parser.getText();
        boolean plain = text.length() <= LONGEST_SAFE_LONG && !text.equals("-0");
        yield plain ? number(Long.parseLong(text)) : new Digits(text, true);
      }
      case VALUE_NUMBER_FLOAT -> new Digits(parser.getText(), false);
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(token == JsonToken.VALUE_TRUE);
      case VALUE_NULL -> NODES.nullNode();
      default -> NODES.textNode(parser.getText());
    };
  }

  public static String write(JsonNode value) {
    return value.isPojo() ? escapeLoneSurrogates(rawText(value)) : write(value, null);
  }

  /** Throws IllegalArgumentException for a tree that holds what JSON cannot. */
  public static String write(JsonNode value, @Nullable PrettyPrinter layout) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(text)) {
      writeTo(out.setPrettyPrinter(layout), value);
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    return escapeLoneSurrogates(text.toString());
  }

  private static ObjectNode readObject(JsonParser parser, long lastOffset) throws IOException {
    Map<String, JsonNode> fields = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (!(fields instanceof RepeatedFields) && fields.containsKey(name)) {
        fields = new RepeatedFields(fields.entrySet());
      }
      fields.put(name, read(parser, lastOffset));
    }
    return new ObjectNode(NODES, fields);
  }

  private static void writeTo(JsonGenerator out, JsonNode value) throws IOException {
    switch (value.getNodeType()) {
      case OBJECT -> {
        out.writeStartObject();
        for (Map.Entry<String, JsonNode> field : value.properties()) {
          out.writeFieldName(field.getKey());
          writeTo(out, field.getValue());
        }
        out.writeEndObject();
      }
      case ARRAY -> {
        out.writeStartArray();
        for (JsonNode item : value) {
          writeTo(out, item);
        }
        out.writeEndArray();
      }
      case NUMBER -> {
        if ((value.isDouble() || value.isFloat()) && !Double.isFinite(value.doubleValue())) {
          throw new IllegalArgumentException("JSON cannot hold " + value.asText());
        }
        out.writeNumber(value.asText());
      }
      case STRING, BINARY -> out.writeString(value.asText());
      case BOOLEAN -> out.writeBoolean(value.asBoolean());
      case NULL, MISSING -> out.writeNull();
      case POJO -> out.writeRawValue(rawText(value));
    }
  }

  /** UTF-8 would turn each into a question mark. They can only stand in strings. */
  private static String escapeLoneSurrogates(String json) {
    int first = 0;
    while (first < json.length() && !Character.isSurrogate(json.charAt(first))) {
      first++;
    }
    if (first == json.length()) {
      return json;
    }
    StringBuilder safe = new StringBuilder(json.length());
    json.codePoints()
        .forEach(
            point -> {
              if (Character.getType(point) == Character.SURROGATE) {
                safe.append("\\u").append(Integer.toHexString(point));
              } else {
                safe.appendCodePoint(point);
              }
            });
    return safe.toString();
  }
}
