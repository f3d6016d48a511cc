package dev.dibs.api.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.dibs.api.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A JSON value kept as its text, so that it comes back digit for digit. */
public record Json(String text) {
  public static @Nullable Json of(@Nullable String text) {
    return text == null ? null : new Json(text);
  }

  public static @Nullable String textOf(@Nullable Json json) {
    return json == null ? null : json.text;
  }

  /** A hash that is the same whatever the order of fields, the spacing and the escapes. */
  public String fingerprint() {
    try (JsonParser parser = Wire.FACTORY.createParser(text)) {
      parser.nextToken();
      return Text.sha256(canonical(parser));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  // Stored keys depend on this form, so it never changes.
  private static String canonical(JsonParser parser) throws IOException {
    JsonToken start = parser.currentToken();
    if (start.isScalarValue()) {
      return start == JsonToken.VALUE_STRING ? quoted(parser.getText()) : parser.getText();
    }
    List<String> parts = new ArrayList<>();
    while (!parser.nextToken().isStructEnd()) {
      String label = "";
      if (start == JsonToken.START_OBJECT) {
        label = quoted(parser.currentName()) + ":";
        parser.nextToken();
      }
      parts.add(label + canonical(parser));
    }
    if (start == JsonToken.START_ARRAY) {
      return "[" + String.join(",", parts) + "]";
    }
    Collections.sort(parts);
    return "{" + String.join(",", parts) + "}";
  }

  private static String quoted(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '"' || c == '\\' || Character.isSurrogate(c)) {
        quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"').toString();
  }
}
