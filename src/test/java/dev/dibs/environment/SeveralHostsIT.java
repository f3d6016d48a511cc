package dev.dibs.environment;

import static dev.dibs.environment.LoginProxy.PASS;
import static dev.dibs.environment.LoginProxy.READ_ONLY;
import static dev.dibs.environment.LoginProxy.SILENCE;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Race;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/**
 * Several hosts in DATABASE_URL, played by proxies before one database. FailoverIT has real ones.
 */
class SeveralHostsIT {
  @Test
  void itMigratesAndServesOnTheHostThatAcceptsWritesAndFollowsItPastASilentOne()
      throws IOException {
    try (TestDatabase database = TestDatabase.create();
        LoginProxy a = new LoginProxy(Login.parse(database.url()));
        LoginProxy b = new LoginProxy(Login.parse(database.url()))) {
      a.become(READ_ONLY);
      String hosts = ":%d,127.0.0.1:%d,127.0.0.1:%d/".formatted(Ports.free(), a.port(), b.port());
      String url = a.url().replace(":" + a.port() + "/", hosts);

      try (Instance dibs =
          Program.withoutDatabase().env("DATABASE_URL", url).env("DIBS_TICK", "off").start()) {
        Race.run(16, i -> dibs.call("enqueue", "queue", "q"));
        eventually().until(() -> a.connections() == 0);
        assertThat(dibs.call("check-database").get("findings").toString())
            .contains("failover_risk", "could lose acknowledged writes");

        b.become(READ_ONLY);
        eventually().until(() -> dibs.send("list-jobs").body().contains("accepts writes"));
        dibs.send("enqueue", "queue", "q").assertProblem(503, "unavailable", "accepts writes");
        assertThat(dibs.get("/q/health/ready").status()).isEqualTo(503);

        b.become(SILENCE);
        // It is promoted only after this very call has found it read-only.
        AtomicInteger logins = new AtomicInteger();
        a.answer(startUp -> logins.incrementAndGet() == 1 ? READ_ONLY : PASS);
        dibs.call("enqueue", "queue", "q");
        assertThat(dibs.log()).contains("primary is now 127.0.0.1:" + a.port());
        assertThat(dibs.call("list-jobs").get("jobs")).hasSize(17);
        assertThat(dibs.get("/q/health/ready").status()).isEqualTo(200);
      }
    }
  }
}
