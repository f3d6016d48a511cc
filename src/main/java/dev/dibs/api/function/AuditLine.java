package dev.dibs.api.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.dibs.api.Limits;
import dev.dibs.api.Text;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Wire;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Logs one call, if it turns out to need manage or admin. The line is JSON, so that a name cannot
 * pass for another field or line.
 */
final class AuditLine {
  private static final Logger LOG = Logger.getLogger(AuditLine.class);

  /** The only fields that are logged, so that no later one can leak a secret or a payload. */
  private static final Set<String> NAMES =
      Set.of(
          "id",
          "queue",
          "name",
          "prefix",
          "executor",
          "group",
          "state",
          "account",
          "token",
          "dryRun");

  /** The fields whose records are searched for names too. */
  private static final Set<String> HOLDERS =
      Set.of("schedules", "transactions", "post", "from", "to");

  private static final int MOST_OF_A_FIELD = 20;

  private volatile boolean wanted;

  void needs(Scope scope) {
    if (scope == Scope.MANAGE || scope == Scope.ADMIN) {
      wanted = true;
    }
  }

  void log(String function, byte[] request, Caller caller, String outcome) {
    if (wanted) {
      Map<String, @Nullable Object> line = new LinkedHashMap<>();
      line.put("function", function);
      namesIn(request)
          .forEach((field, all) -> line.put(field, all.size() == 1 ? all.iterator().next() : all));
      line.put("outcome", outcome);
      line.put("fingerprint", caller.fingerprint());
      LOG.info("audit " + new String(Wire.write(line), UTF_8));
    }
  }

  private static Map<String, Set<String>> namesIn(byte[] request) {
    Map<String, Set<String>> names = new LinkedHashMap<>();
    try (JsonParser parser = Wire.parser(request)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token != JsonToken.FIELD_NAME) {
          continue;
        }
        String field = parser.currentName();
        JsonToken value = parser.nextToken();
        if (NAMES.contains(field) && value.isScalarValue() && value != JsonToken.VALUE_NULL) {
          Set<String> all = names.computeIfAbsent(field, unused -> new LinkedHashSet<>());
          // No name is longer, even one whose characters all take two chars.
          boolean fits = parser.getTextLength() <= 2 * Limits.NAME_CHARACTERS;
          String name = fits ? Text.storable(parser.getText()) : "...";
          all.add(all.size() < MOST_OF_A_FIELD || all.contains(name) ? name : "...");
        } else if (!HOLDERS.contains(field)) {
          parser.skipChildren();
        }
      }
    } catch (IOException malformed) {
      // The call was refused for it, which the outcome says.
    }
    return names;
  }
}
