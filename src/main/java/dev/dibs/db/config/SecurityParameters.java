package dev.dibs.db.config;

import static dev.dibs.db.config.DatabaseUrlParser.invalid;

import io.vertx.pgclient.SslMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a URL demands of a connection's security, in the words of libpq or of another driver. Each
 * demand is met, refused or warned of.
 *
 * @param parts the URL's parameters, by their names in lower case
 */
record SecurityParameters(Map<String, String> parts, boolean jdbc) {
  private static final Set<String> TLS =
      Set.of("ssl", "sslmode", "sslrootcert", "sslsni", "sslcompression", "sslnegotiation");
  private static final Set<String> OTHERS =
      Set.of(
          "requiressl",
          "channel_binding",
          "channelbinding",
          "require_auth",
          "requireauth",
          "gssencmode");

  static boolean covers(String name) {
    return name.startsWith("ssl") || OTHERS.contains(name);
  }

  /** Refuses a demand that Dibs cannot meet, and returns warnings of those that have no effect. */
  List<String> check() {
    if (parts.keySet().stream().anyMatch(name -> name.startsWith("ssl") && !TLS.contains(name))) {
      throw invalid("has a TLS parameter that is not supported: use sslmode and sslrootcert");
    } else if (!Set.of("", "disable", "allow", "prefer").contains(value("gssencmode"))) {
      throw invalid("asks for GSSAPI encryption, which is not supported: use sslmode");
    } else if (requiresChannelBinding() && sslMode() == SslMode.DISABLE) {
      throw invalid("has channel_binding=require, which needs TLS, and sslmode=disable");
    }
    for (String methods : List.of(value("require_auth"), value("requireauth"))) {
      boolean implied =
          requiresChannelBinding() && List.of(methods.split(",", -1)).contains("scram-sha-256");
      if (!methods.isEmpty() && !implied) {
        throw invalid(
            "has require_auth, which is not supported: channel_binding=require allows only SCRAM");
      }
    }
    List<String> warnings = new ArrayList<>();
    if (parts.containsKey("sslrootcert")
        && !Set.of(SslMode.VERIFY_CA, SslMode.VERIFY_FULL).contains(sslMode())) {
      warnings.add("The sslrootcert of DATABASE_URL has no effect: add sslmode=verify-full");
    }
    if (value("sslsni").equals("0")) {
      warnings.add("The sslsni of DATABASE_URL has no effect: TLS always names the host");
    }
    return warnings;
  }

  SslMode sslMode() {
    String name = parts.containsKey("sslmode") ? value("sslmode") : impliedSslMode();
    for (SslMode mode : SslMode.values()) {
      if (mode.value.equals(name)) {
        // As in libpq, naming certificates to trust means that they are checked.
        return mode == SslMode.REQUIRE && parts.containsKey("sslrootcert") ? checked() : mode;
      }
    }
    throw invalid(
        "has an sslmode other than disable, allow, prefer, require, verify-ca or verify-full");
  }

  @Nullable String rootCertFile() {
    return trustsSystem() ? null : parts.get("sslrootcert");
  }

  boolean requiresChannelBinding() {
    List<String> values = List.of(value("channel_binding"), value("channelbinding"));
    if (!Set.of("", "disable", "prefer", "require").containsAll(values)) {
      throw invalid("has a channel_binding other than disable, prefer or require");
    }
    return values.contains("require");
  }

  /** Anyone can get a certificate that the system trusts, so there the host's name must match. */
  private SslMode checked() {
    return trustsSystem() ? SslMode.VERIFY_FULL : SslMode.VERIFY_CA;
  }

  private boolean trustsSystem() {
    return "system".equals(parts.get("sslrootcert"));
  }

  private String impliedSslMode() {
    if (trustsSystem()) {
      return "verify-full";
    }
    boolean required =
        !Set.of("", "0", "false").contains(value("requiressl"))
            || value("sslnegotiation").equals("direct");
    return switch (value("ssl")) {
      case "true", "1" -> jdbc ? "verify-full" : "require";
      case "require", "no-verify" -> "require";
      case "verify-ca", "verify-full" -> value("ssl");
      case "", "false", "0", "disable", "allow", "prefer" -> required ? "require" : "prefer";
      default -> throw invalid("has an ssl that is neither true nor false: use sslmode");
    };
  }

  private String value(String name) {
    return parts.getOrDefault(name, "").toLowerCase(Locale.ROOT);
  }
}
