package dev.dibs.trigger.cloudevents;

import dev.dibs.api.Problem;
import dev.dibs.api.json.Json;
import io.cloudevents.CloudEvent;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;

/** A valid CloudEvent, in the mode that it came in. */
sealed interface ReceivedEvent permits BinaryEvent, StructuredEvent {
  /** Its attributes. The data stays apart, as the bytes that were sent. */
  CloudEvent context();

  /** Empty if it has none. */
  byte[] data();

  /** The whole event in the JSON event format. */
  Json jsonForm();

  /** The Content-Type selects the mode, as the HTTP binding says. */
  static ReceivedEvent read(MultiMap headers, byte[] body) {
    String type = MediaType.of(headers.get(HttpHeaders.CONTENT_TYPE)).essence();
    if (!type.startsWith("application/cloudevents")) {
      return BinaryEvent.read(headers, body);
    }
    if (!type.equals("application/cloudevents+json")) {
      throw Problem.invalid(
          "Content-Type",
          "must be application/cloudevents+json for a structured event; Dibs takes no batches and no other format");
    }
    return StructuredEvent.read(body);
  }
}
