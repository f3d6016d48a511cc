package dev.dibs.push.exchange;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A push URL, taken apart once. The allow-list judges these parts and the sender connects with
 * them, so no second parser can read the URL differently.
 *
 * @param path as written, with its escapes
 * @param query with its question mark, or empty
 */
record Address(boolean secure, String host, int port, String path, String query) {
  private static final int MAX_LENGTH = 2000;
  private static final Pattern ESCAPE = Pattern.compile("%[0-9a-fA-F]{2}");
  private static final Pattern AUTHORITY =
      Pattern.compile("([\\w.-]+|\\[[0-9a-fA-F:.]+])(?::(\\d{1,5}))?");

  /** Dots alone, or with the padding and ";parameters" that some servers strip first. */
  private static final Pattern DOT_SEGMENT =
      Pattern.compile("(?:^|[/\\\\])[\\x00-\\x20]*+\\.[.\\x00-\\x20]*+(?:\\z|[/\\\\;?#])");

  /**
   * Reads a URL.
   *
   * @throws IllegalArgumentException with a reason that reads well after the URL's name, and that
   *     never repeats the URL, which may hold a token
   */
  static Address parse(String url) {
    require(url.length() <= MAX_LENGTH, "must be at most " + MAX_LENGTH + " characters long");
    require(url.chars().allMatch(c -> c < 0x7f), "must be ASCII: percent-encode other characters");
    URI uri;
    try {
      uri = new URI(url);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("is not a URL: " + e.getReason(), e);
    }
    boolean secure = "https".equalsIgnoreCase(uri.getScheme());
    require(secure || "http".equalsIgnoreCase(uri.getScheme()), "must start with http(s)://");
    require(uri.getRawAuthority() != null, "must name a host");
    require(!uri.getRawAuthority().contains("@"), "must not hold a user name or password");
    require(uri.getRawFragment() == null, "must not have a fragment");

    // URI finds no host in a name with an underscore, which container networks do hand out.
    Matcher authority = AUTHORITY.matcher(uri.getRawAuthority());
    require(authority.matches(), "must name a host, and may add a port");
    int usualPort = secure ? 443 : 80;
    int port = authority.group(2) == null ? usualPort : Integer.parseInt(authority.group(2));
    require(port >= 1 && port <= 65_535, "must have a port from 1 to 65535");

    String path = uri.getRawPath().isEmpty() ? "/" : uri.getRawPath();
    require(
        !DOT_SEGMENT.matcher(decodeFully(path)).find(),
        "must not have a . or .. segment in its path, plain or encoded");
    return new Address(
        secure,
        authority.group(1).toLowerCase(Locale.ROOT),
        port,
        path,
        uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery());
  }

  /** Whether this is on the base's server, and its path starts with the base's whole segments. */
  boolean isUnder(Address base) {
    List<String> own = segments();
    List<String> required = base.segments();
    return secure == base.secure
        && host.equals(base.host)
        && port == base.port
        && own.size() >= required.size()
        && own.subList(0, required.size()).equals(required);
  }

  /** Split before decoding, so that an encoded slash never counts as the end of a segment. */
  private List<String> segments() {
    return Arrays.stream(path.split("/")).map(Address::decode).toList();
  }

  /** Each proxy on the way may take off one layer of escapes. */
  private static String decodeFully(String text) {
    String current = text;
    for (String next = decode(current); !next.equals(current); next = decode(current)) {
      current = next;
    }
    return current;
  }

  private static String decode(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    Character.toString(HexFormat.fromHexDigits(escape.group(), 1, 3))));
  }

  private static void require(boolean condition, String reason) {
    if (!condition) {
      throw new IllegalArgumentException(reason);
    }
  }
}
