package dev.dibs.deploy;

import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.database.DatabaseClock;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScaleToZeroIT {
  @Test
  void jobsSchedulesAndExpiredClaimsMoveOnWithNoInstanceBetweenCalls() throws IOException {
    try (TestDatabase database = TestDatabase.create();
        // With its own tick off, whatever happens is owed to a call from outside.
        OnDemand platform = new OnDemand(Program.on(database).env("DIBS_TICK", "off"))) {
      assertThat(platform.isAtZero()).isTrue();

      JsonNode abandoned;
      JsonNode schedule;
      try (Socket busy = keepBusy(platform)) {
        call(platform, "/enqueue", json("{queue: 'resize', payload: 'photo'}"));
        schedule =
            call(
                platform, "/set-schedule", json("{name: 's', every: '1s', job: {queue: 'sweep'}}"));
        abandoned =
            call(platform, "/claim", json("{queue: 'resize', executor: 'a', lease: '500ms'}"))
                .at("/jobs/0");
      }
      eventually().until(platform::isAtZero);
      DatabaseClock clock = new DatabaseClock(database);
      clock.awaitExpiry(abandoned);
      clock.awaitPast(DatabaseClock.instant(schedule, "nextRunAt"));

      JsonNode ping = Manifests.knative("PingSource").get(0).get("spec");
      JsonNode tick =
          call(platform, ping.at("/sink/uri").asText(), json(ping.get("data").asText()));
      assertThat(tick.get("reaped").asInt()).isEqualTo(1);
      assertThat(tick.get("fired").asInt()).isEqualTo(1);
      eventually().until(platform::isAtZero);

      try (Socket busy = keepBusy(platform)) {
        JsonNode retried = claim(platform, "resize");
        assertThat(retried.get("id")).isEqualTo(abandoned.get("id"));
        assertThat(retried.get("attempt").asInt()).isEqualTo(2);
        JsonNode scheduled = claim(platform, "sweep");
        assertThat(scheduled.hasNonNull("scheduledFor")).isTrue();
        for (JsonNode job : List.of(retried, scheduled)) {
          JsonNode done = call(platform, "/complete", obj("receipt", job.get("receipt")));
          assertThat(done.get("state").asText()).isEqualTo("completed");
        }
      }
      eventually().until(platform::isAtZero);
      assertThat(platform.starts()).isEqualTo(3);
    }
  }

  private static Socket keepBusy(OnDemand platform) throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), platform.port());
  }

  private static JsonNode claim(OnDemand platform, String queue) {
    return call(platform, "/claim", obj("queue", queue, "executor", "b")).at("/jobs/0");
  }

  /** On a connection of its own, since one kept alive would count as work. */
  private static JsonNode call(OnDemand platform, String path, JsonNode request) {
    return new Client(platform.port())
        .raw("POST " + path + " HTTP/1.1", List.of("Host: localhost"), request.toString())
        .ok();
  }
}
