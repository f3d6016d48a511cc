package dev.dibs.api.auth;

import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.api.json.Check;
import dev.dibs.api.json.Wire;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the settings that say who may do what. An error shows none of their text. */
final class Grants {
  private static final Set<Scope> LISTED = EnumSet.complementOf(EnumSet.of(Scope.ANY));

  private Grants() {}

  /** The callers of DIBS_API_KEYS, by their keys' hashes. */
  static Map<String, Caller> ofKeys(String setting) {
    Map<String, Caller> callers = new HashMap<>();
    String[] entries = setting.strip().split("\\s*,\\s*", 0);
    for (int i = 0; i < Math.max(1, entries.length); i++) {
      String entry = i < entries.length ? entries[i] : "";
      String where = "DIBS_API_KEYS: entry " + (i + 1);
      int colon = entry.lastIndexOf(':');
      if (colon < 1) {
        throw new ConfigurationException(
            where + " must have the form key:scope+scope, or key:scope+scope@prefix");
      }
      String key = entry.substring(0, colon).strip();
      if (hasPrefix(key)) {
        // Else key:read@team:admin would be an admin's key that the team could guess.
        throw new ConfigurationException(where + " has a prefix with a colon in it");
      }
      String hash = Text.sha256(key);
      if (callers.put(hash, caller(hash.substring(0, 16), entry.substring(colon + 1), where))
          != null) {
        throw new ConfigurationException(where + " repeats an earlier key");
      }
    }
    return callers;
  }

  /** From {@code scope+scope} or {@code scope+scope@prefix}. */
  static Caller caller(String keyId, String grant, String where) {
    String[] parts = grant.split("@", 2);
    Set<Scope> scopes = EnumSet.noneOf(Scope.class);
    for (String name : parts[0].split("\\+", -1)) {
      scopes.add(scope(name).orElseThrow(() -> unknownScope(where)));
    }
    return new Caller(keyId, scopes, parts.length == 1 ? "" : prefix(parts[1].strip(), where));
  }

  private static boolean hasPrefix(String key) {
    return Pattern.compile(":(?:[a-zA-Z\\s]+\\+)*([a-zA-Z\\s]+)@")
        .matcher(key)
        .results()
        .anyMatch(found -> scope(found.group(1)).isPresent());
  }

  private static Optional<Scope> scope(String name) {
    return LISTED.stream().filter(scope -> scope.name().equalsIgnoreCase(name.strip())).findAny();
  }

  private static String prefix(String prefix, String where) {
    try {
      Check.name("it", prefix);
    } catch (Problem bad) {
      throw new ConfigurationException(where + " has a bad prefix after its @: " + bad.detail());
    }
    return prefix;
  }

  private static ConfigurationException unknownScope(String where) {
    return new ConfigurationException(
        where
            + " has an unknown scope: it must be one of "
            + LISTED.stream().map(Wire::nameOf).collect(Collectors.joining(", ")));
  }
}
