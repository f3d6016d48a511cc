package dev.dibs.trigger.cloudevents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.api.json.Json;
import dev.dibs.api.json.RawJson;
import io.cloudevents.CloudEvent;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;

/** An event that came whole, as JSON. The SDK's own reader would round the numbers in its data. */
final class StructuredEvent implements ReceivedEvent {
  private final RawJson envelope;
  private final CloudEvent context;
  private final byte[] data;

  private StructuredEvent(RawJson envelope, CloudEvent context, byte[] data) {
    this.envelope = envelope;
    this.context = context;
    this.data = data;
  }

  static StructuredEvent read(byte[] body) {
    RawJson envelope = RawJson.parse("the event", body);
    RawJson.Members members = envelope.members();
    Map<String, Object> attributes = new LinkedHashMap<>();
    members
        .byName()
        .forEach(
            (name, value) -> {
              if (!name.equals("data") && !name.equals("data_base64")) {
                attributes.put(name, attribute(name, value));
              }
            });
    CloudEvent context = Attributes.check(attributes);
    return new StructuredEvent(
        envelope, context, dataOf(members, MediaType.of(context.getDataContentType())));
  }

  @Override
  public CloudEvent context() {
    return context;
  }

  @Override
  public byte[] data() {
    return data;
  }

  @Override
  public Json jsonForm() {
    return envelope.json();
  }

  private static Object attribute(String name, RawJson value) {
    try {
      return switch (value.kind()) {
        case VALUE_STRING -> value.string();
        case VALUE_TRUE -> true;
        case VALUE_FALSE -> false;
        default -> Integer.valueOf(value.json().text());
      };
    } catch (NumberFormatException otherwise) {
      throw Problem.invalid(
          Text.excerpt(name),
          "must be a string or, for an extension, a boolean or a 32-bit integer");
    }
  }

  private static byte[] dataOf(RawJson.Members members, MediaType type) {
    if (!members.has("data_base64")) {
      return type.isJson() || type.isUnknown()
          ? members.bytesOrEmpty("data")
          : members.stringOr("data", "").getBytes(UTF_8);
    }
    if (members.has("data")) {
      throw Problem.invalid("data_base64", "cannot be sent with data");
    }
    try {
      return Base64.getDecoder().decode(members.required("data_base64").string());
    } catch (IllegalArgumentException malformed) {
      throw Problem.invalid("data_base64", "must be Base64");
    }
  }
}
