package dev.dibs.trigger.http;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class GracefulStopIT {
  @Test
  void aStopFinishesCallsInFlightAndEndsWaitingClaims() {
    TestDatabase database = Shared.database();
    try (Instance server =
            Instance.start(
                database,
                "DIBS_TICK",
                "off",
                "DIBS_LOCK_TIMEOUT",
                "1m",
                "DIBS_STATEMENT_TIMEOUT",
                "1m");
        Sql blocker = database.begin()) {
      TestQueue queue = TestQueue.on(server);
      blocker.text("select dibs.enqueue(?, key => 'k')", queue.name());
      CompletableFuture<Reply> inFlight = server.sendAsync("enqueue", queue.request("key", "k"));
      CompletableFuture<List<JsonNode>> waiting = TestQueue.on(server).claimWaiting();
      String blocked =
          "select count(*) from pg_stat_activity where ?::int = any (pg_blocking_pids(pid))";
      String blockerPid = blocker.text("select pg_backend_pid()");
      eventually().until(() -> database.number(blocked, blockerPid) > 0);
      eventually().until(() -> Metrics.of(server).value("dibs_waiting_claims") == 1);

      server.terminate();
      assertThat(waiting.orTimeout(10, TimeUnit.SECONDS).join()).isEmpty();
      assertStillWaiting(inFlight);
      blocker.rollback();

      JsonNode reply = inFlight.join().ok();
      assertThat(server.awaitExit()).as("0, or 128 + SIGTERM").isIn(0, 143);
      assertThat(ids(queue.via(0).claim())).containsExactly(text(reply, "id"));
      assertThat(server.log()).doesNotContain("ERROR");
    }
  }
}
