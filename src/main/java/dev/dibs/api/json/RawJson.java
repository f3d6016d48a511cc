package dev.dibs.api.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A well-formed JSON value that is cut into its parts but never converted. It opens the envelope of
 * an event and leaves the request inside exactly as it was sent.
 */
public final class RawJson {
  private final String name;
  private final JsonToken kind;
  private final byte[] source;
  private final int start;
  private final int end;

  private RawJson(String name, JsonToken kind, byte[] source, int start, int end) {
    this.name = name;
    this.kind = kind;
    this.source = source;
    this.start = start;
    this.end = end;
  }

  /** Refuses all but exactly one value in UTF-8. Errors call it by the name. */
  public static RawJson parse(String name, byte[] text) {
    byte[] source = Wire.withoutByteOrderMark(text);
    if (!Wire.isUtf8(source)) {
      throw Problem.invalid(name, "is not valid UTF-8");
    }
    RawJson whole = new RawJson(name, JsonToken.NOT_AVAILABLE, source, 0, source.length);
    return whole.read(
        parser -> {
          if (parser.currentToken() == null) {
            throw Problem.invalid(name, "must be JSON, but is empty");
          }
          RawJson value = whole.part(name, parser);
          if (parser.nextToken() != null) {
            throw Problem.invalid(name, "has trailing text after its JSON");
          }
          return value;
        });
  }

  /** The value's first token. */
  public JsonToken kind() {
    return kind;
  }

  public byte[] bytes() {
    return Arrays.copyOfRange(source, start, end);
  }

  public Json json() {
    return new Json(new String(source, start, end - start, StandardCharsets.UTF_8));
  }

  public String string() {
    require(JsonToken.VALUE_STRING, "a string");
    return read(JsonParser::getText);
  }

  public List<RawJson> items() {
    require(JsonToken.START_ARRAY, "an array");
    return read(
        parser -> {
          List<RawJson> items = new ArrayList<>();
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(part(name + "[" + items.size() + "]", parser));
          }
          return items;
        });
  }

  /** The members in their order, less those that are null. */
  public Members members() {
    require(JsonToken.START_OBJECT, "a JSON object");
    return read(
        parser -> {
          Map<String, RawJson> members = new LinkedHashMap<>();
          while (parser.nextToken() != JsonToken.END_OBJECT) {
            String member = parser.currentName();
            parser.nextToken();
            if (members.put(member, part(Text.excerpt(member), parser)) != null) {
              throw Problem.invalid(Text.excerpt(member), "is repeated in " + name);
            }
          }
          members.values().removeIf(value -> value.kind == JsonToken.VALUE_NULL);
          return new Members(members);
        });
  }

  /** An object's members, by name. */
  public record Members(Map<String, RawJson> byName) {
    public boolean has(String name) {
      return byName.containsKey(name);
    }

    public RawJson required(String name) {
      RawJson member = byName.get(name);
      if (member == null) {
        throw Problem.invalid(name, "is required");
      }
      return member;
    }

    public String stringOr(String name, String fallback) {
      return has(name) ? required(name).string() : fallback;
    }

    /** The member as a function's request: an absent one is empty. */
    public byte[] bytesOrEmpty(String name) {
      return has(name) ? required(name).bytes() : new byte[0];
    }
  }

  private void require(JsonToken wanted, String description) {
    if (kind != wanted) {
      throw Problem.invalid(name, "must be " + description);
    }
  }

  /** The value that starts at the parser's token, which then stands at its end. */
  private RawJson part(String partName, JsonParser parser) throws IOException {
    JsonToken first = parser.currentToken();
    int from = start + (int) parser.currentTokenLocation().getByteOffset();
    parser.skipChildren().finishToken();
    int to = start + (int) parser.currentLocation().getByteOffset();
    return new RawJson(partName, first, source, from, to);
  }

  private interface Reading<T> {
    T from(JsonParser atFirstToken) throws IOException;
  }

  private <T> T read(Reading<T> reading) {
    try (JsonParser parser = Wire.FACTORY.createParser(source, start, end - start)) {
      parser.nextToken();
      return reading.from(parser);
    } catch (JsonProcessingException e) {
      throw Wire.malformed(e).under(name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
