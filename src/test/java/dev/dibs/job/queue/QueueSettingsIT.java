package dev.dibs.job.queue;

import static dev.dibs.testing.Trees.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.TestQueue;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueSettingsIT {
  private static final JsonNode DEFAULTS =
      json(
          """
          {lease: '10m', maxAttempts: 5, backoff: {initial: '1s', max: '1h'}, order: 'oldest',
           paused: false, concurrency: null, executorConcurrency: null, groupConcurrency: null,
           fifo: false, fifoOnFailure: 'hold', rateLimit: null, retention: '7d'}
          """);
  private static final JsonNode CHANGED =
      json(
          """
          {lease: '1h30m', maxAttempts: 10000, backoff: {initial: '1ms', max: '2s'},
           order: 'newest', paused: true, concurrency: 9, executorConcurrency: 8,
           groupConcurrency: 7, fifo: true, fifoOnFailure: 'skip',
           rateLimit: {count: 100, per: '1m'}, retention: '1s'}
          """);

  private final TestQueue queue = TestQueue.create();

  @Test
  void aQueueExistsWithItsDefaultsFromItsFirstJob() {
    queue.enqueue();
    assertHas(queue.listed(), DEFAULTS);
  }

  @Test
  void eachCallChangesOnlyItsFieldsAndNullRestoresADefault() {
    ObjectNode expected = DEFAULTS.deepCopy();
    for (Map.Entry<String, JsonNode> field : CHANGED.properties()) {
      expected.set(field.getKey(), field.getValue());
      assertHas(queue.set(field.getKey(), field.getValue()), expected);
    }
    assertHas(queue.via(1).listed(), CHANGED);
    for (Map.Entry<String, JsonNode> field : DEFAULTS.properties()) {
      expected.set(field.getKey(), field.getValue());
      assertHas(queue.set(field.getKey(), null), expected);
    }
  }

  @Test
  void racingChangesToDifferentFieldsOfANewQueueAllStick() {
    List<Map.Entry<String, JsonNode>> fields = List.copyOf(CHANGED.properties());
    Race.run(
        fields.size(), i -> queue.via(i).set(fields.get(i).getKey(), fields.get(i).getValue()));
    assertHas(queue.listed(), CHANGED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          lease               | '99ms'
          lease               | '25h'
          maxAttempts         | 0
          maxAttempts         | 10001
          backoff             | {initial: '0s', max: '1s'}
          backoff             | {initial: '2s', max: '1s'}
          backoff             | '1s'
          order               | 'random'
          paused              | 'yes'
          retention           | '999ms'
          concurrency         | 0
          concurrency         | 1.5
          concurrency         | 99999999999
          executorConcurrency | -1
          groupConcurrency    | 0
          fifo                | 1
          fifoOnFailure       | 'drop'
          rateLimit           | {count: 0, per: '1s'}
          rateLimit           | {count: 1, per: '0s'}
          rateLimit           | {count: 1}
          rateLimit           | {per: '1s'}
          rateLimit           | 100
          """)
  void aValueThatMakesNoSenseIsRefusedByNameAndChangesNothing(String field, String value) {
    queue.enqueue();
    ObjectNode request = queue.request("paused", true).set(field, json(value));
    queue.server().send("set-queue", request).assertInvalid(field);
    assertHas(queue.listed(), DEFAULTS);
  }

  private static void assertHas(JsonNode queue, JsonNode fields) {
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      assertThat(queue.get(field.getKey())).as(field.getKey()).isEqualTo(field.getValue());
    }
  }
}
