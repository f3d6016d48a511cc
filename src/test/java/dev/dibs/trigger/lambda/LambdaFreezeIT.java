package dev.dibs.trigger.lambda;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.trigger.lambda.LambdaEvents.direct;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.LoopbackProxy;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Lambda freezes the process between invocations, and its connections may die meanwhile. */
class LambdaFreezeIT {
  private static TestDatabase database;
  private static LoopbackProxy network;
  private static LambdaFunction lambda;

  @BeforeAll
  static void startBehindAProxy() {
    FunctionZip.built();
    database = TestDatabase.create();
    URI server = URI.create(database.url());
    int port = server.getPort() < 0 ? 5432 : server.getPort();
    network = new LoopbackProxy(() -> new InetSocketAddress(server.getHost(), port));
    String proxied =
        database
            .url()
            .replaceFirst("(?<=[/@])[^/@]+(?=/dibs_test_)", "127.0.0.1:" + network.port());
    lambda = LambdaFunction.start(Map.of("DATABASE_URL", proxied));
  }

  @AfterAll
  static void stop() throws IOException {
    if (lambda != null) {
      lambda.close();
      network.close();
      database.close();
    }
  }

  @Test
  void theFirstCallSucceedsAfterTheDatabaseDroppedTheConnections() {
    lambda.call("list-queues");
    for (int round = 1; round <= 10; round++) {
      JsonNode enqueue = direct("enqueue", obj("queue", "dropped"));

      JsonNode reply = lambda.invokeAfterFreeze(this::dropConnections, enqueue).response();

      assertThat(reply.path("created").asBoolean()).as("%s", reply).isTrue();
    }
    assertThat(lambda.jobsIn("dropped")).hasSize(10);
  }

  @Test
  void theFirstCallSucceedsAfterTheNetworkForgotTheConnectionsInSilence() {
    JsonNode id = lambda.call("enqueue", "queue", "forgotten").get("id");

    JsonNode write = direct("cancel-job", obj("id", id));
    lambda.invokeAfterFreeze(network::forgetConnections, write).response();
    JsonNode read = direct("get-job", obj("id", id));
    JsonNode job = lambda.invokeAfterFreeze(network::forgetConnections, read).response();

    assertThat(job.path("state").asText()).as("%s", job).isEqualTo("cancelled");
  }

  private void dropConnections() {
    long dropped =
        database.number(
            """
            select count(*) filter (where pg_terminate_backend(pid, 60000)) from pg_stat_activity
            where datname = current_database() and backend_type = 'client backend'
              and pid <> pg_backend_pid()
            """);
    assertThat(dropped).isPositive();
  }
}
