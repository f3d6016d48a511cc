package dev.dibs.trigger.cloudevents;

import dev.dibs.trigger.EventTypes;
import dev.dibs.trigger.http.Replies;
import io.cloudevents.CloudEvent;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.http.HttpMessageFactory;
import io.cloudevents.http.impl.HttpMessageWriter;
import io.cloudevents.jackson.JsonFormat;
import io.vertx.core.MultiMap;
import io.vertx.ext.web.RoutingContext;
import java.net.URI;
import java.util.UUID;
import java.util.regex.Pattern;

/** A function's reply as an event, in the mode of the event that called it. */
final class ReplyEvent {
  private static final Pattern PREFERS_REPLY = Pattern.compile("(?i)(^|,)\\s*reply\\s*([,;]|$)");
  private static final JsonFormat JSON = new JsonFormat();

  private final CloudEvent event;
  private final boolean structured;

  ReplyEvent(ReceivedEvent cause, byte[] reply) {
    structured = cause instanceof StructuredEvent;
    event =
        CloudEventBuilder.v1()
            .withId(UUID.randomUUID().toString())
            .withSource(URI.create("/dibs"))
            .withType(EventTypes.replyTo(cause.context().getType()))
            .withSubject(cause.context().getId())
            .withData("application/json", reply)
            .build();
  }

  static boolean isWanted(MultiMap headers) {
    return headers.getAll("Prefer").stream().anyMatch(PREFERS_REPLY.asPredicate());
  }

  void send(RoutingContext context) {
    HttpMessageWriter writer =
        HttpMessageFactory.createWriter(
            (name, value) -> context.response().putHeader(name, PercentEncoding.encode(value)),
            body -> Replies.send(context, body));
    if (structured) {
      writer.writeStructured(event, JSON);
    } else {
      writer.writeBinary(event);
    }
  }
}
