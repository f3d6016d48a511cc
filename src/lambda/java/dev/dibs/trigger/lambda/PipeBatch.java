package dev.dibs.trigger.lambda;

import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.RawJson;
import dev.dibs.api.json.Wire;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;

/** The array that EventBridge Pipes sends: SQS messages, or direct calls or EventBridge events. */
@Singleton
class PipeBatch {
  private final EventBridge eventBridge;

  PipeBatch(EventBridge eventBridge) {
    this.eventBridge = eventBridge;
  }

  Answer answer(RawJson array, Invocation invocation) {
    List<RawJson.Members> items = array.items().stream().map(RawJson::members).toList();
    if (items.stream().allMatch(SqsBatch::isMessage)) {
      return SqsBatch.answer(array, invocation);
    }
    for (int i = 0; i < items.size(); i++) {
      if (!items.get(i).has("function") && !items.get(i).has("detail-type")) {
        throw UnknownEvent.problem("item " + i + " of the event", items.get(i));
      }
    }
    // These have no id that the pipe knows, so one failure fails them all.
    for (int i = 0; i < items.size(); i++) {
      try {
        run(items.get(i), invocation);
      } catch (Problem problem) {
        throw new Problem(problem.code(), "item " + i + " of the event: " + problem.detail());
      }
      invocation.dropReply();
    }
    return new Answer(Wire.write(Map.of("batchItemFailures", List.of())), true);
  }

  private void run(RawJson.Members item, Invocation invocation) {
    if (item.has("detail-type")) {
      eventBridge.answer(item, invocation);
    } else {
      DirectCall.run(item, invocation, Caller.TRUSTED);
    }
  }
}
