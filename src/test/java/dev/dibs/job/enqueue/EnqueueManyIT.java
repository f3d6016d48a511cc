package dev.dibs.job.enqueue;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnqueueManyIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void itMakesAJobForEachRowInOrderAndKeepsToKeys() {
    String holder = queue.enqueue("key", "k2", "delay", "1h");
    List<String> made =
        Shared.database()
            .column(
                """
        select unnest(dibs.enqueue_many(?, array_agg(jsonb_build_object('n', n) order by n),
          keys => array_agg('k' || n order by n), group_names => array_agg('g'::text), priority => 3))
        from generate_series(1, 3) n
        """,
                queue.name());
    List<JsonNode> jobs = queue.claim("limit", 9);
    assertThat(made).containsExactly(text(jobs.get(0), "id"), holder, text(jobs.get(1), "id"));
    assertThat(jobs).map(job -> job.get("payload")).containsExactly(obj("n", 1), obj("n", 3));
    assertThat(
            Shared.database()
                .text(
                    "select dibs.enqueue_many(?, array_agg(n::text)) from generate_series(1, 0) n",
                    queue.name()))
        .isEqualTo("{}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      enqueue_many(?, array['1', '{']) ; payloads[2] is not valid JSON
      enqueue_many(?, array[repeat('[', 101) || repeat(']', 101)]) ; payloads[1] is nested more than 100
      enqueue_many(?, array[repeat('1', 1048577)]) ; payloads[1] is over 1 MiB
      enqueue_many(?, array['1', '2'], keys => array['a']) ; keys must have one item for each payload
      enqueue_many(?, array['1', '2'], keys => array['a', '']) ; keys[2] must be 1 to 200
      enqueue_keyed(?, key_until => 'ended') ; key_until needs a key
      enqueue_keyed(?, key => 'k', key_until => 'soon') ; key_until must be one of
      enqueue_keyed(?, replace => true) ; replace needs a key
      enqueue_keyed(?, key => 'k', max_delay => '1 min') ; max_delay needs replace
      enqueue_keyed(?, traceparent => 'x') ; traceparent must be
      """)
  void badInputNamesItsArgument(String call, String detail) {
    assertThatThrownBy(() -> Shared.database().execute("select dibs." + call, queue.name()))
        .hasMessageContaining(detail);
    assertThat(queue.jobs()).isEmpty();
  }
}
