package dev.dibs.job.admin;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.process.Instance;
import java.util.List;
import org.junit.jupiter.api.Test;

class ManageScopeIT {
  private static final String KEYS =
      "secret-of-on-call:manage,secret-of-the-rest:enqueue+work+ledger+read";

  @Test
  void manageStepsInButNeitherReadsNorDeletesNorRedirects() {
    TestQueue queue = TestQueue.create();
    try (Instance server =
        Instance.start(Shared.database(), "DIBS_TICK", "off", "DIBS_API_KEYS", KEYS)) {
      Client onCall = server.withKey("secret-of-on-call");
      String allowed =
          "cancel-job retry-job update-job cancel-jobs retry-failed set-queue"
              + " set-schedule set-schedules pause-schedule resume-schedule run-schedule delete-schedule";
      for (String function : allowed.split(" ", -1)) {
        // A caller that is let in learns that the field is unknown, and nothing runs.
        onCall.send(function, "noSuchField", 1).assertInvalid("noSuchField");
        server
            .withKey("secret-of-the-rest")
            .send(function, obj())
            .assertProblem(403, "forbidden", "manage");
      }
      for (String function : List.of("delete-queue", "get-job", "list-jobs", "enqueue")) {
        onCall.send(function, queue.request()).assertProblem(403, "forbidden");
      }

      onCall.call("set-queue", queue.request("concurrency", 3));
      for (String field : List.of("push", "retention", "failedRetention")) {
        onCall
            .send("set-queue", queue.request("concurrency", 9, field, null))
            .assertProblem(403, "forbidden", field, "admin");
      }
    }
    assertThat(text(Shared.a().call("get-queue", queue.request()), "concurrency")).isEqualTo("3");
  }
}
