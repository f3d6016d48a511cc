package dev.dibs.db.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.db.config.DatabaseUrl.Host;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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

  /** Parameters that Dibs honours, or that cannot matter. It warns of any other. */
  private static final Set<String> UNREMARKABLE =
      Set.of(
          "host",
          "port",
          "dbname",
          "user",
          "password",
          "options",
          "target_session_attrs",
          "targetservertype",
          "application_name",
          "applicationname",
          "connect_timeout",
          "pgbouncer");

  private static final String BAD_HOST = "has a host that is neither a name nor an IP address";
  private static final String ENCODE_HINT =
      "percent-encode special characters in the user and password (@ as %40, / as %2F, ? as %3F)";

  /** Every part of the URL under its libpq keyword. Parameters override the rest, as in libpq. */
  private final Map<String, String> parts = new HashMap<>();

  private final List<String> warnings = new ArrayList<>();
  private int parameters;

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
    parameters++;
    if (!SecurityParameters.covers(name) && !UNREMARKABLE.contains(name)) {
      warnings.add("Dibs ignores parameter " + parameters + " of DATABASE_URL, after the ?");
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

  /** As in libpq, "a:1,b" stands for host=a,b and port=1, with the second port left empty. */
  private void readAddress(String text) {
    List<String> names = new ArrayList<>();
    List<String> ports = new ArrayList<>();
    for (String one : text.split(",", -1)) {
      Matcher address = ADDRESS.matcher(one);
      if (!address.matches()) {
        throw invalid(BAD_HOST);
      }
      names.add(address.group(address.group("ipv6") == null ? "name" : "ipv6"));
      ports.add(address.group("port") == null ? "" : address.group("port"));
    }
    offer("host", String.join(",", names));
    offer("port", String.join(",", ports));
  }

  private void offer(String keyword, @Nullable String encoded) {
    if (encoded != null && !encoded.isEmpty()) {
      parts.putIfAbsent(keyword, decode(encoded));
    }
  }

  private DatabaseUrl toUrl(boolean jdbc) {
    String user = parts.getOrDefault("user", System.getProperty("user.name"));
    List<Host> hosts = hosts();
    var security = new SecurityParameters(parts, jdbc);
    warnings.addAll(security.check());
    return new DatabaseUrl(
        hosts,
        parts.getOrDefault("dbname", user),
        user,
        parts.get("password"),
        security.sslMode(),
        security.rootCertFile(),
        security.requiresChannelBinding(),
        parts.get("options"),
        List.copyOf(warnings));
  }

  private List<Host> hosts() {
    String[] names = parts.getOrDefault("host", "localhost").split(",", -1);
    String[] ports = parts.getOrDefault("port", "").split(",", -1);
    if (ports.length != 1 && ports.length != names.length) {
      throw invalid("must have one port, or one for each host");
    }
    List<Host> hosts = new ArrayList<>();
    for (int i = 0; i < names.length; i++) {
      hosts.add(new Host(hostName(names[i]), port(ports[ports.length == 1 ? 0 : i])));
    }
    return hosts.stream().distinct().toList();
  }

  private static String hostName(String name) {
    if (name.startsWith("/")) {
      throw invalid("names a Unix socket: give a host and port instead");
    }
    if (!HOST.matcher(name).matches()) {
      throw invalid(BAD_HOST);
    }
    return name;
  }

  private static int port(String text) {
    if (text.isEmpty()) {
      return 5432;
    }
    int port = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
    if (port < 1 || port > 65_535) {
      throw invalid("has a port that is not a number from 1 to 65535");
    }
    return port;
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

  static IllegalArgumentException invalid(String fault) {
    return new IllegalArgumentException("DATABASE_URL " + fault);
  }
}
