package dev.dibs.push;

import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.push.Receiver.Delivery;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Deliveries while instances come and go. */
class PushLifecycleIT {
  @AutoClose private final Receiver receiver = new Receiver();
  @AutoClose private final TestDatabase database = TestDatabase.create();

  @Test
  void aKilledInstancesDeliveryIsRetriedByTheNextOne() throws Exception {
    PushQueue queue;
    String id;
    try (Instance doomed = allowing("/hooks").start()) {
      queue = PushQueue.create(doomed, receiver, "{push: {timeout: '2m'}}");
      id = queue.enqueue();
      queue.next();
      doomed.kill();
    }
    assertThat(database.number("select lease_ms from dibs.claim")).isEqualTo(125_000);
    // As if those two minutes had passed.
    database.execute("update dibs.claim set lease_until = now()");

    try (Instance next = allowing("/hooks").start()) {
      queue.next().reply(200, "");

      JsonNode job = through(next, queue).awaitState(id, "completed");
      assertThat(texts(job.get("attempts"), "outcome")).containsExactly("timed_out", "completed");
    }
  }

  @Test
  void aGracefulStopFinishesOrReleasesAndAnOutsideTickCarriesOn() throws Exception {
    try (Instance stopping = allowing("/hooks").launch()) {
      PushQueue queue = PushQueue.create(stopping.awaitReady(), receiver, "{concurrency: 2}");
      queue.enqueue(3);
      Delivery quick = queue.next();
      Delivery slow = queue.next();

      stopping.terminate();
      await().atMost(PushQueue.PATIENCE).until(() -> stopping.log().contains("2 push deliveries"));
      quick.reply(200, "\"in time\"");
      stopping.awaitExit();

      assertThat(database.number("select count(*) from dibs.claim")).isZero();
      assertThat(queue.endpoint().all()).hasSize(2);
      try (Instance ticked = allowing("/hooks").env("DIBS_TICK", "off").start()) {
        PushQueue again = through(ticked, queue);
        assertThat(text(again.job(quick.header("webhook-id")), "result")).isEqualTo("in time");
        ticked.call("tick");
        again.next().reply(200, "");
        again.next().reply(200, "");

        JsonNode released = again.awaitState(slow.header("webhook-id"), "completed");
        assertThat(texts(released.get("attempts"), "attempt")).containsExactly("1", "1");
        assertThat(texts(released.get("attempts"), "outcome"))
            .containsExactly("released", "completed");

        // New work needs no tick, and a later job tells an outside timer when to come back.
        again.enqueue();
        again.next().reply(200, "");
        database.execute("select dibs.enqueue(?, '{}', delay => interval '1h')", queue.name());
        await()
            .atMost(PushQueue.PATIENCE)
            .until(
                () -> Duration.between(Instant.now(), nextDueAt(ticked)).toMinutes(),
                minutes -> minutes >= 55 && minutes <= 60);
      }
    }
  }

  @Test
  void aUrlThatIsNoLongerAllowedGetsNothingAndItsJobsWait() throws Exception {
    try (Instance narrow = allowing("/hooks").start()) {
      PushQueue outside = PushQueue.create(narrow, receiver, "{}");
      PushQueue inside = PushQueue.create(narrow, receiver, "{}");
      // As an instance with a wider list would have stored it.
      database.execute(
          "update dibs.queue set push_url = ? where name = ?",
          receiver.url("/private"),
          outside.name());
      String waiting = outside.enqueue();

      String delivered = inside.enqueue();
      inside.next().reply(200, "");
      inside.awaitState(delivered, "completed");

      assertThat(narrow.log())
          .containsOnlyOnce("Not pushing the queue " + outside.name())
          .contains("DIBS_PUSH_ALLOW");
      assertThat(receiver.at("/private").all()).isEmpty();
      assertThat(text(outside.job(waiting), "state")).isEqualTo("waiting");
      assertThat(outside.job(waiting).get("attempts")).isEmpty();
    }
  }

  private static Instant nextDueAt(Instance instance) {
    return Instant.parse(text(instance.call("tick"), "nextDueAt"));
  }

  private Program allowing(String path) {
    return Program.on(database).env("DIBS_PUSH_ALLOW", receiver.url(path));
  }

  private static PushQueue through(Instance instance, PushQueue queue) {
    return new PushQueue(instance, queue.name(), queue.endpoint());
  }
}
