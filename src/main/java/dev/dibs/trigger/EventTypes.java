package dev.dibs.trigger;

import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.api.function.Catalogue;
import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.Map;

/** The event type that calls each function, and the type of its reply. */
@Singleton
public class EventTypes {
  private static final String REPLY_SUFFIX = ".output";

  private final Map<String, String> functions = new LinkedHashMap<>();

  EventTypes(Catalogue catalogue) {
    catalogue.all().forEach(function -> functions.put("dibs." + function.name(), function.name()));
  }

  public static String replyTo(String type) {
    return type + REPLY_SUFFIX;
  }

  public boolean isReply(String type) {
    return type.endsWith(REPLY_SUFFIX)
        && functions.containsKey(type.substring(0, type.length() - REPLY_SUFFIX.length()));
  }

  /** The function's name. A refusal names the field that the type came in. */
  public String functionOf(String field, String type) {
    String function = functions.get(type);
    if (function == null) {
      String hint =
          Text.nearest(type.replaceFirst("^dibs\\.", ""), functions.values())
              .map(near -> "; did you mean dibs." + near + "?")
              .orElse("");
      throw Problem.invalid(
          field, "must be dibs.<function>, but is '" + Text.excerpt(type) + "'" + hint);
    }
    return function;
  }
}
