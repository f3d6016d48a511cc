package dev.dibs.trigger.cloudevents;

import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import io.cloudevents.CloudEvent;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.rw.CloudEventRWException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Has the SDK check an event's attributes, and words each refusal so that it names one. */
final class Attributes {
  private static final List<String> REQUIRED = List.of("specversion", "id", "source", "type");
  private static final Pattern NAME = Pattern.compile("[a-z0-9]+");
  private static final Pattern NOT_IN_A_STRING = Pattern.compile("[\\p{Cc}\\p{Cs}]");

  private Attributes() {}

  /** Each value is a String, an Integer or a Boolean. */
  static CloudEvent check(Map<String, ?> attributes) {
    for (String name : REQUIRED) {
      if (!attributes.containsKey(name) || "".equals(attributes.get(name))) {
        throw Problem.invalid(
            name,
            "is required, as the header ce-"
                + name
                + " or in a body of type application/cloudevents+json");
      }
    }
    if (!"1.0".equals(attributes.get("specversion"))) {
      throw Problem.invalid("specversion", "must be \"1.0\"");
    }
    CloudEventBuilder event = CloudEventBuilder.v1();
    attributes.forEach(
        (name, value) -> {
          if (!name.equals("specversion")) {
            add(event, name, value);
          }
        });
    return event.build();
  }

  private static void add(CloudEventBuilder event, String name, Object value) {
    String field = Text.excerpt(name);
    if (!NAME.matcher(name).matches() || name.equals("data")) {
      throw Problem.invalid(
          "'" + field + "'",
          "cannot name an attribute: use lower-case letters and digits, and not 'data'");
    }
    if (NOT_IN_A_STRING.matcher(value.toString()).find()) {
      throw Problem.invalid(field, "must have no control characters and no lone surrogates");
    }
    try {
      if (value instanceof Integer number) {
        event.withContextAttribute(name, number);
      } else if (value instanceof Boolean flag) {
        event.withContextAttribute(name, flag);
      } else {
        event.withContextAttribute(name, value.toString());
      }
    } catch (CloudEventRWException refused) {
      throw Problem.invalid(field, "must be " + formOf(name));
    }
  }

  private static String formOf(String name) {
    return switch (name) {
      case "source", "dataschema" -> "a URI";
      case "time" -> "an RFC 3339 timestamp with an offset";
      default -> "a string";
    };
  }
}
