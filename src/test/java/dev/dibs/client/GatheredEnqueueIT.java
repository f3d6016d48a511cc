package dev.dibs.client;

import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.client.StubServer.Answer;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Enqueue;
import dev.dibs.testing.Race;
import dev.dibs.testing.TestQueue;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Enqueues from many threads, which the client gathers into batches. */
@Timeout(120)
class GatheredEnqueueIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void eachCallerGetsItsOwnJobAndABadOneFailsOnlyItself() throws IOException {
    try (var proxy = new StubServer((call, number) -> StubServer.forward(call))) {
      Dibs dibs = proxy.client().build();
      Map<String, Integer> payloadOfId = new ConcurrentHashMap<>();
      Race.run(
          32,
          caller -> {
            for (int i = 0; i < 12; i++) {
              int payload = caller * 100 + i;
              Enqueue job = new Enqueue(queue.name()).payload(payload);
              if (caller % 8 == 0 && i == 3) {
                assertThatThrownBy(() -> dibs.enqueue(job.maxAttempts(0)))
                    .hasMessageStartingWith("maxAttempts");
              } else {
                payloadOfId.put(dibs.enqueue(job).id(), payload);
              }
            }
          });

      assertThat(proxy.requestsTo("enqueue-batch"))
          .anyMatch(batch -> batch.path("jobs").size() > 1);
      assertThat(queue.jobs())
          .hasSize(32 * 12 - 4)
          .allSatisfy(
              job ->
                  assertThat(payloadOfId)
                      .containsEntry(text(job, "id"), job.path("payload").asInt()));
    }
  }

  @Test
  void aBatchWhoseReplyIsLostIsNeverSentAgain() throws IOException {
    try (var proxy =
        new StubServer(
            (call, number) -> {
              Answer answer = StubServer.forward(call);
              return call.function().equals("enqueue-batch") ? Answer.LOST : answer;
            })) {
      Queue<Integer> numbers = proxy.client().build().queue(queue.name(), Integer.class);
      List<String> codes = new CopyOnWriteArrayList<>();
      Race.run(
          32,
          caller -> {
            for (int i = 0; i < 6; i++) {
              try {
                numbers.enqueue(caller * 100 + i);
              } catch (DibsException failure) {
                codes.add(failure.code());
              }
            }
          });

      assertThat(codes).isNotEmpty().containsOnly("unavailable");
      assertThat(queue.jobs())
          .map(job -> job.path("payload").asInt())
          .hasSize(32 * 6)
          .doesNotHaveDuplicates();
    }
  }
}
