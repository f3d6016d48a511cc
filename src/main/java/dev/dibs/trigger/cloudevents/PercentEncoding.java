package dev.dibs.trigger.cloudevents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.api.Problem;
import dev.dibs.api.json.Wire;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The HTTP binding's encoding of header values, which the SDK leaves to its user. */
final class PercentEncoding {
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
  private static final Pattern NEEDS_ESCAPING = Pattern.compile("[^!#$&-~]");

  private PercentEncoding() {}

  static String encode(String text) {
    HexFormat escapes = HexFormat.of().withPrefix("%").withUpperCase();
    return NEEDS_ESCAPING
        .matcher(text)
        .replaceAll(one -> escapes.formatHex(one.group().getBytes(UTF_8)));
  }

  /** Some SDKs encode nothing, so a percent sign that starts no escape stands for itself. */
  static String decode(String field, String text) {
    return ESCAPES
        .matcher(fromRawBytes(text))
        .replaceAll(
            run -> {
              byte[] bytes = HexFormat.of().withPrefix("%").parseHex(run.group());
              if (!Wire.isUtf8(bytes)) {
                throw Problem.invalid(field, "has percent-escapes that are not UTF-8");
              }
              return Matcher.quoteReplacement(new String(bytes, UTF_8));
            });
  }

  /** The server reads each byte of a header as a character. Those that spell UTF-8 mean it. */
  private static String fromRawBytes(String text) {
    byte[] bytes = text.getBytes(ISO_8859_1);
    boolean oneByteEach = text.chars().allMatch(c -> c <= 0xFF);
    return oneByteEach && Wire.isUtf8(bytes) ? new String(bytes, UTF_8) : text;
  }
}
