package dev.dibs.trigger.lambda;

import com.fasterxml.jackson.core.JsonToken;
import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.RawJson;
import dev.dibs.trigger.EventTypes;
import jakarta.inject.Singleton;
import java.time.Duration;

/** A scheduled event ticks, and any other calls the function that its detail-type names. */
@Singleton
class EventBridge {
  private final EventTypes types;

  EventBridge(EventTypes types) {
    this.types = types;
  }

  Answer answer(RawJson.Members event, Invocation invocation) {
    String type = event.required("detail-type").string();
    if (type.equals("Scheduled Event")) {
      return new Answer(catchUp(invocation), true);
    }
    String function = types.functionOf("detail-type", type);
    Caller caller =
        Caller.TRUSTED.forEvent(event.required("source").string(), event.required("id").string());
    return new Answer(invocation.call(function, event.bytesOrEmpty("detail"), caller), true);
  }

  /**
   * A tick is bounded and the next is a minute away, so go on. Half the time is left for pushes.
   */
  private static byte[] catchUp(Invocation invocation) {
    Duration half = invocation.timeLeft().dividedBy(2);
    while (true) {
      byte[] report = invocation.call("tick", new byte[0], Caller.TRUSTED);
      RawJson.Members fields = RawJson.parse("the tick", report).members();
      boolean more = fields.required("more").kind() == JsonToken.VALUE_TRUE;
      if (!more || invocation.timeLeft().compareTo(half) < 0) {
        // Nobody reads the report, and alarms count only the invocations that fail.
        if (fields.has("errors")) {
          throw new Problem(
              ErrorCode.UNAVAILABLE, "duties failed: " + fields.required("errors").json().text());
        }
        return report;
      }
    }
  }
}
