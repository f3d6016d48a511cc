package dev.dibs.environment;

import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutageIT {
  @Test
  void withTheDatabaseDownAtStartItIsLiveButNotReadyAndThenRecoversByItself() throws IOException {
    try (TestDatabase database = TestDatabase.create();
        Relay network = new Relay(database.instanceUrl());
        Instance dibs = Program.withoutDatabase().env("DATABASE_URL", network.url()).launch()) {
      dibs.awaitLive();
      assertThat(dibs.get("/q/health/ready").status()).isEqualTo(503);
      dibs.send("enqueue", "queue", "q").assertProblem(503, "unavailable");
      dibs.send("list-jobs").assertProblem(503, "unavailable");

      network.up();
      dibs.awaitReady();
      String id = text(dibs.call("enqueue", "queue", "q"), "id");

      network.down();
      dibs.send("enqueue", "queue", "q").assertProblem(503, "unavailable");
      eventually().until(() -> dibs.get("/q/health/ready").status() == 503);
      assertThat(dibs.get("/q/health/live").status()).isEqualTo(200);

      network.up();
      dibs.awaitReady();
      assertThat(text(dibs.call("get-job", "id", id), "state")).isEqualTo("waiting");
      assertThat(dibs.call("list-jobs").get("jobs")).hasSize(1);
    }
  }

  /** As after a failover: nothing is refused or reset, and nothing is answered. */
  @Test
  void connectionsThatGoSilentAreReplacedWhetherTheyWereReadingOrWriting() throws IOException {
    try (TestDatabase database = TestDatabase.create();
        Relay network = new Relay(database.instanceUrl()).up();
        Instance dibs =
            Program.withoutDatabase()
                .env("DATABASE_URL", network.url())
                .env("DIBS_POOL_SIZE", "1")
                .env("DIBS_STATEMENT_TIMEOUT", "2s")
                .env("DIBS_TICK", "off")
                .start()) {
      for (String function : List.of("enqueue", "list-jobs")) {
        eventually().until(() -> dibs.send(function, "queue", "q").status() == 200);
        network.silence();

        // It may be the call itself that finds out, or the test that a rested connection gets.
        assertThat(dibs.send(function, "queue", "q").status()).isIn(503, 200);

        eventually().until(() -> dibs.send(function, "queue", "q").status() == 200);
      }
    }
  }
}
