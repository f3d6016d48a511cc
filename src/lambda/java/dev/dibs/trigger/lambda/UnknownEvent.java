package dev.dibs.trigger.lambda;

import com.fasterxml.jackson.core.JsonToken;
import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.api.json.RawJson;
import java.util.List;

/** Says what an event that Dibs cannot serve seems to be. It shows none of the event's data. */
final class UnknownEvent {
  private UnknownEvent() {}

  static Problem problem(String name, RawJson.Members event) {
    return Problem.invalid(
        name,
        describe(event)
            + ", and nothing was done. Dibs takes {\"function\": …, \"input\": …}, SQS, EventBridge,"
            + " Pipes, function URLs, API Gateway and load balancers");
  }

  private static String describe(RawJson.Members event) {
    for (String field : List.of("eventSource", "EventSource")) {
      if (event.has(field) && event.required(field).kind() == JsonToken.VALUE_STRING) {
        return "comes from " + Text.excerpt(event.required(field).string());
      }
    }
    if (event.has("deliveryStreamArn")) {
      return "comes from Firehose";
    }
    return event.byName().isEmpty()
        ? "is empty"
        : "has only the fields " + Text.excerpt(String.join(", ", event.byName().keySet()));
  }
}
