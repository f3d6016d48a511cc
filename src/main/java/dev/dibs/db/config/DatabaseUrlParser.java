package dev.dibs.db.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.pgclient.SslMode;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads connection URLs. {@link java.net.URI} will not do: it refuses underscores in hosts, and its
 * errors quote the password. No message here quotes the URL, since any part of a malformed one may
 * be a piece of the password.
 */
final class DatabaseUrlParser {
  private static final Pattern URL =
      Pattern.compile(
          "(?<jdbc>jdbc:)?postgres(?:ql)?://(?:(?<credentials>[^/?]*)@)?(?<address>[^/?]*)"
              + "(?:/(?<database>[^?]*))?(?:\\?(?<query>.*))?",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\[(?<ipv6>[^\\]]+)]|(?<name>[^:]*))(?::(?<port>.*))?");
  private static final Pattern HOST = Pattern.compile("[\\w.-]+|[0-9a-fA-F.]*:[0-9a-fA-F:.]+");
  private static final Pattern PARAMETER = Pattern.compile("([\\w.-]+)(?:=(.*))?");

  /** Any other parameter that starts with "ssl" is refused: ignoring it could weaken TLS. */
  private static final Set<String> TLS_PARAMETERS =
      Set.of("ssl", "sslmode", "sslrootcert", "sslsni", "sslcompression", "sslnegotiation");

  private static final String ENCODE_HINT =
      "percent-encode special characters in the user and password (@ as %40, / as %2F, ? as %3F)";

  /** Every part of the URL under its libpq keyword. Parameters override the rest, as in libpq. */
  private final Map<String, String> parts = new HashMap<>();

  private DatabaseUrlParser() {}

  static DatabaseUrl parse(String text) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw invalid("must start with postgres://, postgresql:// or jdbc:postgresql://");
    }
    boolean jdbc = url.group("jdbc") != null;
    var parser = new DatabaseUrlParser();
    parser.readDatabase(url.group("database"));
    parser.readQuery(url.group("query"), jdbc);
    parser.readCredentials(url.group("credentials"));
    parser.readAddress(url.group("address"));
    return parser.toUrl(jdbc);
  }

  private void readDatabase(@Nullable String database) {
    if (database != null && database.contains("@")) {
      throw invalid("has an @ after its host: " + ENCODE_HINT);
    }
    offer("dbname", database);
  }

  private void readQuery(@Nullable String query, boolean jdbc) {
    if (query == null) {
      return;
    }
    for (String pair : query.split("&", -1)) {
      Matcher parameter = PARAMETER.matcher(pair);
      if (!parameter.matches() && !pair.isEmpty()) {
        throw invalid("has a parameter that is not name=value: " + ENCODE_HINT);
      }
      if (!pair.isEmpty()) {
        readParameter(parameter.group(1).toLowerCase(Locale.ROOT), parameter.group(2), jdbc);
      }
    }
  }

  private void readParameter(String name, @Nullable String value, boolean jdbc) {
    if (name.startsWith("ssl") && !TLS_PARAMETERS.contains(name)) {
      throw invalid("has a TLS parameter that is not supported: use sslmode and sslrootcert");
    }
    if (value == null) {
      parts.put(name, "true");
    } else if (!value.isEmpty()) {
      // Only the JDBC driver reads a plus sign as a space.
      parts.put(name, decode(jdbc ? value.replace('+', ' ') : value));
    }
  }

  private void readCredentials(@Nullable String credentials) {
    if (credentials != null) {
      String[] userAndPassword = credentials.split(":", 2);
      offer("user", userAndPassword[0]);
      offer("password", userAndPassword.length == 2 ? userAndPassword[1] : null);
    }
  }

  private void readAddress(String text) {
    if (text.contains(",")) {
      throw invalid("names several hosts: give the primary's alone");
    }
    Matcher address = ADDRESS.matcher(text);
    if (address.matches()) {
      offer("host", address.group("ipv6"));
      offer("host", address.group("name"));
      offer("port", address.group("port"));
    }
  }

  private void offer(String keyword, @Nullable String encoded) {
    if (encoded != null && !encoded.isEmpty()) {
      parts.putIfAbsent(keyword, decode(encoded));
    }
  }

  private DatabaseUrl toUrl(boolean jdbc) {
    String user = parts.getOrDefault("user", System.getProperty("user.name"));
    String rootCert = parts.get("sslrootcert");
    return new DatabaseUrl(
        host(),
        port(),
        parts.getOrDefault("dbname", user),
        user,
        parts.get("password"),
        sslMode(rootCert, jdbc),
        "system".equals(rootCert) ? null : rootCert,
        parts.get("options"));
  }

  private String host() {
    String host = parts.getOrDefault("host", "localhost");
    if (host.startsWith("/")) {
      throw invalid("names a Unix socket: give a host and port instead");
    }
    if (!HOST.matcher(host).matches()) {
      throw invalid("has a host that is neither a name nor an IP address");
    }
    return host;
  }

  private int port() {
    String text = parts.getOrDefault("port", "5432");
    int port = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
    if (port < 1 || port > 65_535) {
      throw invalid("has a port that is not a number from 1 to 65535");
    }
    return port;
  }

  private SslMode sslMode(@Nullable String rootCert, boolean jdbc) {
    String name = parts.getOrDefault("sslmode", impliedSslMode(rootCert, jdbc));
    for (SslMode mode : SslMode.values()) {
      if (mode.value.equalsIgnoreCase(name)) {
        // As in libpq, naming certificates to trust means that they are checked.
        return mode == SslMode.REQUIRE && rootCert != null ? checkedAgainst(rootCert) : mode;
      }
    }
    throw invalid(
        "has an sslmode other than disable, allow, prefer, require, verify-ca or verify-full");
  }

  /** Anyone can get a certificate that the system trusts, so there the host's name must match. */
  private static SslMode checkedAgainst(String rootCert) {
    return rootCert.equals("system") ? SslMode.VERIFY_FULL : SslMode.VERIFY_CA;
  }

  private String impliedSslMode(@Nullable String rootCert, boolean jdbc) {
    if ("system".equals(rootCert)) {
      return "verify-full";
    }
    if (Set.of("true", "1").contains(parts.getOrDefault("ssl", "").toLowerCase(Locale.ROOT))) {
      return jdbc ? "verify-full" : "require";
    }
    return "prefer";
  }

  private static String decode(String text) {
    String decoded;
    try {
      decoded = URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesTheText) {
      throw invalid("has a % that is not followed by two hex digits: write a percent sign as %25");
    }
    if (decoded.indexOf('\0') >= 0) {
      throw invalid("holds a NUL character");
    }
    return decoded;
  }

  private static IllegalArgumentException invalid(String fault) {
    return new IllegalArgumentException("DATABASE_URL " + fault);
  }
}
