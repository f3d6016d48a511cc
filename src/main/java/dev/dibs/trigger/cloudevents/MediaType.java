package dev.dibs.trigger.cloudevents;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a Content-Type says of an event's data, in lower case.
 *
 * @param essence the type and subtype; empty if none was given
 */
record MediaType(String essence, String charset) {
  private static final Pattern CHARSET = Pattern.compile(";\\s*charset=\"?([^\";\\s]+)");

  static MediaType of(@Nullable String contentType) {
    String text = contentType == null ? "" : contentType.toLowerCase(Locale.ROOT);
    Matcher charset = CHARSET.matcher(text);
    return new MediaType(
        text.split(";", 2)[0].strip(), charset.find() ? charset.group(1) : "utf-8");
  }

  boolean isUnknown() {
    return essence.isEmpty();
  }

  boolean isJson() {
    return hasSyntax("json");
  }

  boolean isUtf8Text() {
    return (essence.startsWith("text/") || hasSyntax("xml"))
        && (charset.equals("utf-8") || charset.equals("us-ascii"));
  }

  private boolean hasSyntax(String syntax) {
    return essence.endsWith("/" + syntax) || essence.endsWith("+" + syntax);
  }
}
