package dev.dibs.trigger.http;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.api.Text;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeysIT {
  private static final List<String> SCOPES =
      List.of("enqueue", "work", "ledger", "read", "manage", "admin");
  private static final String BOTH = "secret-of-two-scopes";
  private static final Instance SERVER =
      Instance.start(
          Shared.database(),
          "DIBS_TICK",
          "off",
          "DIBS_API_KEYS",
          SCOPES.stream().map(scope -> key(scope) + ":" + scope).collect(joining(","))
              + ","
              + BOTH
              + ":enqueue+work");

  private final TestQueue queue = TestQueue.create();

  @AfterAll
  static void stop() {
    SERVER.close();
    assertThat(SERVER.log()).doesNotContain("secret-of-");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          enqueue | enqueue enqueue-batch start-workflow
          work    | claim complete complete-batch fail release heartbeat reap tick
          ledger  | post-transaction post-transaction-batch post-transfer
          read    | get-job get-workflow get-balance list-jobs list-queues list-schedules
          read    | list-workflows list-balances list-snapshots list-transactions
          read    | preview-schedule verify-ledger check-database
          manage  | set-queue cancel-job retry-job retry-failed set-schedule delete-schedule
          manage  | cancel-workflow cancel-jobs update-job reap-executor run-schedule
          admin   | correct-transaction delete-queue
          """)
  void aFunctionAnswersItsOwnScopeAndAdminOnly(String needed, String functions) {
    // A caller that is let in learns that the field is unknown, and nothing runs.
    JsonNode request = obj("noSuchField", 1);
    for (String function : functions.split(" ", -1)) {
      SERVER.send(function, request).assertProblem(401, "unauthenticated");
      for (String scope : SCOPES) {
        Reply reply = SERVER.withKey(key(scope)).send(function, request);
        if (scope.equals(needed) || scope.equals("admin")) {
          reply.assertInvalid("noSuchField");
        } else {
          reply.assertProblem(403, "forbidden", needed);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Bearer",
        "Bearer secret-of-admi",
        "Bearer secret-of-admin1",
        "Bearer SECRET-OF-ADMIN",
        "Bearer secret-of-admin:admin",
        "Basic secret-of-admin",
        "secret-of-admin"
      })
  void anythingButTheExactKeyIsUnauthenticated(String authorization) {
    Reply reply =
        SERVER.withHeader("Authorization", authorization).send("enqueue", queue.request());
    assertThat(reply.assertProblem(401, "unauthenticated")).doesNotContainIgnoringCase("secret-of");
    assertThat(reply.header("WWW-Authenticate")).startsWith("Bearer");
    assertThat(queue.jobs()).isEmpty();
  }

  @Test
  void theSchemeMayBeInAnyCase() {
    SERVER.withHeader("Authorization", "bearer " + key("enqueue")).call("enqueue", queue.request());
    assertThat(queue.jobs()).hasSize(1);
  }

  @Test
  void followUpsAndPostsNeedTheirOwnScopes() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    JsonNode post =
        obj("account", queue.name(), "token", "T", "side", "buy", "quantity", 1, "unitPrice", 1);
    as(key("work"))
        .send("complete", job, "enqueue", arr(queue.request()))
        .assertProblem(403, "forbidden", "enqueue");
    as(BOTH).send("complete", job, "post", arr(post)).assertProblem(403, "forbidden", "ledger");
    assertThat(queue.state(id)).isEqualTo("running");

    assertThat(as(BOTH).complete(job, "enqueue", arr(queue.request())).path("enqueued")).hasSize(1);
  }

  @Test
  void aRequestIdDoesNotHandOneKeysReceiptsToAnother() {
    queue.fill(2);
    JsonNode job = as(key("work")).claimOne("requestId", "r");
    assertThat(as(BOTH).claimOne("requestId", "r").get("id")).isNotEqualTo(job.get("id"));
    assertThat(as(key("work")).claimOne("requestId", "r")).isEqualTo(job);
  }

  @Test
  void healthNeedsNoKeyAndMetricsNeedRead() {
    assertThat(SERVER.get("/q/health/live").status()).isEqualTo(200);
    assertThat(SERVER.get("/q/health/ready").status()).isEqualTo(200);
    SERVER.get("/q/metrics").assertProblem(401, "unauthenticated");
    SERVER.withKey(key("work")).get("/q/metrics").assertProblem(403, "forbidden");
    assertThat(Metrics.of(SERVER.withKey(key("read"))).text()).contains("dibs_");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/q/metrics/",
        "//q/metrics",
        "/q/health/../metrics",
        "/q/%6detrics",
        "/q/metrics/prometheus"
      })
  void anotherSpellingOfTheMetricsPathNeedsAKeyToo(String path) {
    assertThat(SERVER.raw("GET " + path + " HTTP/1.1", List.of("Host: localhost"), "").status())
        .isIn(401, 404);
  }

  @Test
  void withAKeyACallMayComeThroughAProxyUnderAnyName() {
    List<String> headers =
        List.of(
            "Host: dibs.example.com",
            "X-Forwarded-For: 192.0.2.1",
            "Authorization: Bearer " + BOTH);
    SERVER.raw("POST /enqueue HTTP/1.1", headers, queue.request().toString()).ok();
    assertThat(queue.jobs()).hasSize(1);
  }

  @Test
  void aKeyListWithAnUnknownScopeStopsTheStartWithoutShowingTheKey() {
    try (Instance refused =
        Program.on(Shared.database()).env("DIBS_API_KEYS", key("x") + ":wrok").launch()) {
      assertThat(refused.awaitExit()).isNotZero();
      assertThat(refused.log()).contains("DIBS_API_KEYS").doesNotContain(key("x"));
    }
  }

  @Test
  void anyKeyLearnsItsOwnScopes() {
    assertThat(SERVER.withKey(BOTH).call("get-key"))
        .isEqualTo(
            obj(
                "scopes",
                arr("enqueue", "work"),
                "prefix",
                null,
                "fingerprint",
                Text.sha256(BOTH).substring(0, 16)));
    SERVER.send("get-key").assertProblem(401, "unauthenticated");
  }

  @Test
  void callersWithNoKeyCanBeGivenOnlySomeScopes() {
    try (Instance keyless =
        Instance.start(
            Shared.database(),
            "DIBS_TICK",
            "off",
            "DIBS_AUTH",
            "none",
            "DIBS_KEYLESS_SCOPES",
            "enqueue+work")) {
      keyless.call("enqueue", queue.request());
      keyless.send("list-jobs").assertProblem(403, "forbidden", "no API key", "read");
      keyless.send("set-queue", queue.request()).assertProblem(403, "forbidden");
      keyless.get("/q/metrics").assertProblem(403, "forbidden");
    }
    assertThat(queue.jobs()).hasSize(1);
  }

  private TestQueue as(String key) {
    return new TestQueue(queue.name(), SERVER.withKey(key));
  }

  private static String key(String scope) {
    return "secret-of-" + scope;
  }
}
