package dev.dibs.trigger.lambda;

import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.RawJson;
import dev.dibs.api.json.Wire;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/** Runs each record of an SQS batch as a direct call, and lists those that SQS must keep. */
final class SqsBatch {
  private static final Logger LOG = Logger.getLogger(SqsBatch.class);

  private SqsBatch() {}

  private record Message(String queueArn, String id, String body) {
    static Message of(RawJson json) {
      RawJson.Members fields = json.members();
      if (!isMessage(fields)) {
        throw UnknownEvent.problem("a record", fields);
      }
      // A dead letter keeps its id and names the queue that it came from, so it is the same event.
      String queueArn = fields.required("eventSourceARN").string();
      return new Message(
          fields.has("attributes")
              ? fields
                  .required("attributes")
                  .members()
                  .stringOr("DeadLetterQueueSourceArn", queueArn)
              : queueArn,
          fields.required("messageId").string(),
          fields.stringOr("body", ""));
    }

    boolean isFromFifoQueue() {
      return queueArn.endsWith(".fifo");
    }
  }

  static boolean isMessage(RawJson.Members record) {
    return record.stringOr("eventSource", "").equals("aws:sqs");
  }

  static Answer answer(RawJson records, Invocation invocation) {
    List<Message> messages = records.items().stream().map(Message::of).toList();
    List<Map<String, String>> failures = new ArrayList<>();
    for (Message message : messages) {
      boolean heldBack = message.isFromFifoQueue() && !failures.isEmpty();
      if (heldBack || !succeeds(message, invocation)) {
        failures.add(Map.of("itemIdentifier", message.id()));
      }
    }
    return new Answer(Wire.write(Map.of("batchItemFailures", failures)), true);
  }

  private static boolean succeeds(Message message, Invocation invocation) {
    try {
      RawJson body = RawJson.parse("the body", message.body().getBytes(StandardCharsets.UTF_8));
      DirectCall.run(
          body.members(), invocation, Caller.TRUSTED.forEvent(message.queueArn(), message.id()));
      return true;
    } catch (Problem problem) {
      LOG.warnf("SQS message %s failed with %s", message.id(), InvocationFailed.describe(problem));
      return false;
    } finally {
      // SQS passes no reply on.
      invocation.dropReply();
    }
  }
}
