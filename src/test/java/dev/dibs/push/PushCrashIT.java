package dev.dibs.push;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.push.Receiver.Delivery;
import dev.dibs.testing.Background;
import dev.dibs.testing.Waits;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Receivers that die. */
class PushCrashIT {
  @Test
  void theJobThatKillsItsReceiverFailsAlone() throws Exception {
    try (Receiver receiver = new Receiver();
        TestDatabase database = TestDatabase.create();
        Instance dibs =
            Program.on(database).env("DIBS_PUSH_ALLOW", receiver.url("/hooks")).start()) {
      PushQueue queue =
          PushQueue.create(dibs, receiver, "{maxAttempts: 2, backoff: {initial: 1, max: 1}}");
      queue.enqueue(4, i -> obj("payload", i == 2 ? "poison" : "healthy"));
      List.of(queue.next(), queue.next(), queue.next(), queue.next()).forEach(Delivery::hangUp);
      for (int sent = 5; sent <= 8; sent++) {
        Delivery alone = queue.next();
        int soFar = sent;
        Waits.assertStillWaiting(
            Background.run(
                () -> Waits.eventually().until(() -> queue.endpoint().all().size() > soFar)));
        if (text(alone.job(), "payload").equals("poison")) {
          alone.hangUp();
        } else {
          alone.reply(200, "");
        }
      }
      queue.awaitCount("completed", 3);
      queue.awaitCount("failed", 1);

      // While it restarts, a job that cannot be sent keeps its only attempt.
      receiver.close();
      String id = text(dibs.call("enqueue", "queue", queue.name(), "maxAttempts", 1), "id");
      JsonNode putOff = queue.awaitJob(id, job -> !job.get("runAt").equals(job.get("createdAt")));
      assertThat(texts(putOff.get("attempts"), "outcome")).doesNotContain("failed");
    }
  }

  @Test
  void aReceiversKeepAliveDoesNotProlongAnIdleConnection() throws Exception {
    try (Receiver receiver = new Receiver();
        TestDatabase database = TestDatabase.create();
        Instance dibs =
            Program.on(database).env("DIBS_PUSH_ALLOW", receiver.url("/hooks")).start()) {
      PushQueue queue = PushQueue.create(dibs, receiver, "{}");
      queue.enqueue();
      Delivery first = queue.next();
      var firstFrom = first.exchange().getRemoteAddress();
      first.withHeader("Keep-Alive", "timeout=25").reply(200, "1");
      queue.awaitCount("completed", 1);
      dibs.call("enqueue", "queue", queue.name(), "delay", "2s");
      assertThat(queue.next().exchange().getRemoteAddress()).isNotEqualTo(firstFrom);
    }
  }
}
