package dev.dibs.job;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlCallersIT {
  private final TestDatabase database = Shared.database();
  private final TestQueue queue = TestQueue.create();

  @Test
  void aJobExistsOnlyOnceItsTransactionCommits() {
    try (Sql caller = database.begin()) {
      caller.text("select dibs.enqueue(?, '{\"n\": 1}', key => 'k')", queue.name());
      caller.rollback();
      assertThat(queue.jobs()).isEmpty();

      String id = caller.text("select dibs.enqueue(?, '{\"n\": 2}', key => 'k')", queue.name());
      assertThat(queue.claim()).isEmpty();
      caller.commit();
      JsonNode job = queue.claimOne("limit", 10);
      assertThat(text(job, "id")).isEqualTo(id);
      assertThat(job.get("payload")).isEqualTo(obj("n", 2));
    }
  }

  @Test
  void anOpenTransactionThatEnqueuedToANewQueueKeepsNoOneWaiting() {
    try (Sql caller = database.begin()) {
      caller.text("select dibs.enqueue(?, '{}', group_name => 'g')", queue.name());
      String id = queue.enqueue("group", "g");
      assertThat(text(queue.complete(queue.claimOne()), "id")).isEqualTo(id);
    }
  }

  @Test
  void keysAreSharedWithHttpCallersAndDelaysApply() {
    String sql = "select dibs.enqueue(?, '{}', key => 'order-17', delay => interval '5 min')";
    JsonNode job =
        DatabaseClock.shared()
            .assertAhead(
                Duration.ofMinutes(5), "runAt", () -> queue.job(database.text(sql, queue.name())));
    assertThat(database.text(sql, queue.name())).isEqualTo(text(job, "id"));
    assertThat(queue.enqueue("key", "order-17")).isEqualTo(text(job, "id"));
    assertThat(queue.claim()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'{\"n\": 1.10}'",
        "'{\"n\": 1.10}'::json",
        "'{\"n\": 1.10}'::jsonb",
        "jsonb_build_object('n', 1.10)"
      })
  void aPayloadMayBeALiteralOrJsonOrJsonb(String payload) {
    database.text("select dibs.enqueue(?, " + payload + ")", queue.name());
    assertThat(text(queue.claimOne().path("payload"), "n")).isEqualTo("1.10");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          '', '{}'                                           | queue
          null, '{}'                                         | queue
          repeat('q', 201), '{}'                             | queue
          'sql-refused', '{}', key => chr(10)                | key
          'sql-refused', '{}', group_name => ''              | group_name
          'sql-refused', '{}', max_attempts => 0             | max_attempts
          'sql-refused', '{}', delay => interval '-1 s'      | delay
          'sql-refused', '{}', run_at => 'infinity'          | run_at
          'sql-refused', '{oops'                             | payload
          'sql-refused', to_json(repeat('x', 1048577))       | payload
          """)
  void badArgumentsRaiseAnErrorThatNamesThem(String arguments, String name) {
    assertThatThrownBy(() -> database.text("select dibs.enqueue(" + arguments + ")"))
        .hasMessageContaining(name);
    assertThat(new TestQueue("sql-refused", Shared.a()).jobs()).isEmpty();
  }

  @Test
  void aSecondCompleteRaisesAndSoDoesAnyOtherLostReceipt() {
    String id = queue.enqueue();
    JsonNode released = queue.claimOne();
    queue.release(released);
    String receipt = text(queue.claimOne(), "receipt");
    assertThatThrownBy(() -> database.execute("select dibs.complete(?)", text(released, "receipt")))
        .hasMessageContaining("claim_lost");
    database.execute("select dibs.complete(?, '{\"sent\": true}')", receipt);

    for (String lost : Arrays.asList(receipt, text(released, "receipt"), "nonsense", null)) {
      assertThatThrownBy(() -> database.execute("select dibs.complete(?, '{}')", lost))
          .hasMessageContaining("receipt");
    }
    assertThat(queue.job(id).get("result")).isEqualTo(obj("sent", true));
  }

  @Test
  void aRolledBackCompleteLeavesTheJobClaimed() {
    queue.enqueue();
    JsonNode job = queue.claimOne();
    try (Sql caller = database.begin()) {
      caller.execute("select dibs.complete(?, '1')", text(job, "receipt"));
      caller.rollback();
    }
    assertThat(text(queue.complete(job), "replayed")).isEqualTo("false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"read committed", "repeatable read", "serializable"})
  void ofRacingTransactionsThatCompleteOneJobOnlyOneCommitsItsWrites(String isolation) {
    String table = Shared.name("effects").replace('-', '_');
    database.execute("create table " + table + " (caller int)");
    String id = queue.enqueue();
    String receipt = text(queue.claimOne(), "receipt");

    Race.of(
        10,
        i -> {
          try (Sql caller = database.begin()) {
            caller.execute("set transaction isolation level " + isolation);
            caller.execute("insert into " + table + " values (?)", i);
            caller.execute("select dibs.complete(?, ?)", receipt, Integer.toString(i));
            caller.commit();
            return true;
          } catch (Sql.Failure refused) {
            return false;
          }
        });
    assertThat(database.column("select caller from " + table))
        .containsExactly(text(queue.job(id), "result"));
  }

  @Test
  void aJobThatACallerIsCompletingIsNotReapedAndStopsNoClaim() {
    List<String> ids = queue.fill(2);
    List<JsonNode> jobs = queue.claim("limit", 2, "lease", "100ms");
    try (Sql caller = database.begin()) {
      caller.execute("select dibs.complete(?)", text(jobs.get(0), "receipt"));
      DatabaseClock.shared().awaitExpiry(jobs.get(1));
      assertThat(ids(queue.claim("limit", 2))).containsExactly(ids.get(1));
      caller.commit();
    }
    assertThat(queue.state(ids.get(0))).isEqualTo("completed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          concurrency      | 3                     | 3
          groupConcurrency | 2                     | 4
          fifo             | true                  | 2
          rateLimit        | {count: 5, per: '1h'} | 5
          """)
  void jobsFromSqlObeyTheQueuesPolicies(String policy, String value, int claimable) {
    queue.set(policy, json(value));
    database.execute(
        "select dibs.enqueue(?, '{}', group_name => 'g' || n % 2) from generate_series(1, 20) n",
        queue.name());
    assertThat(Race.of(10, i -> queue.via(i).claim("limit", 2)))
        .flatMap(jobs -> jobs)
        .hasSize(claimable);
  }
}
