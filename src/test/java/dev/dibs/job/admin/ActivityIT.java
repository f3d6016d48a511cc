package dev.dibs.job.admin;

import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import java.util.List;
import org.junit.jupiter.api.Test;

class ActivityIT {
  private final Client dibs = Shared.a();
  private final String queue = Shared.name("activity");
  // Sorts first, so that it is on the first page whatever other tests hold.
  private final String executor = Shared.name("!activity");

  @Test
  void anExecutorIsListedWithItsJobsWhileItHoldsThem() {
    JsonNode jobs = claim(3);
    dibs.call("complete", "receipt", text(jobs.get(0), "receipt"));

    assertThat(mine())
        .singleElement()
        .satisfies(row -> assertThat(row.get("running").asInt()).isEqualTo(2));
    assertThat(texts(dibs.call("list-jobs", "executor", executor).get("jobs"), "id"))
        .containsExactly(text(jobs.get(2), "id"), text(jobs.get(1), "id"));
    dibs.send("list-jobs", "executor", executor, "state", "failed").assertInvalid("executor");

    dibs.call("release", "receipt", text(jobs.get(1), "receipt"));
    dibs.call("release", "receipt", text(jobs.get(2), "receipt"));
    assertThat(mine()).isEmpty();
  }

  @Test
  void activityCountsCompletionsAndFailedAttemptsByMinute() {
    JsonNode jobs = claim(4);
    for (int i = 0; i < 3; i++) {
      dibs.call("complete", "receipt", text(jobs.get(i), "receipt"));
    }
    dibs.call("fail", "receipt", text(jobs.get(3), "receipt"));
    Shared.database()
        .execute(
            "update dibs.ended set ended_at = ended_at - interval '30 min' where job_id = ?::bigint",
            text(jobs.get(0), "id"));

    assertThat(totals(dibs.call("get-activity", "queue", queue))).containsExactly(60, 3, 1);
    assertThat(totals(dibs.call("get-activity", "queue", queue, "minutes", 5)))
        .containsExactly(5, 2, 1);
    assertThat(totals(dibs.call("get-activity", "queue", queue + "-other")))
        .containsExactly(60, 0, 0);
    dibs.send("get-activity", "minutes", 61).assertInvalid("minutes");
  }

  @Test
  void aQueueIsFoundByNameFromItsFirstUse() {
    dibs.send("get-queue", "queue", queue).assertProblem(404, "not_found");
    dibs.call("enqueue", "queue", queue);
    assertThat(dibs.call("get-queue", "queue", queue).at("/counts/waiting").asInt()).isEqualTo(1);
  }

  private JsonNode claim(int jobs) {
    dibs.call("enqueue-batch", "jobs", arrayOf(jobs, i -> obj("queue", queue)));
    return dibs.call("claim", "queue", queue, "executor", executor, "limit", jobs).get("jobs");
  }

  private List<JsonNode> mine() {
    return list(dibs.call("list-executors").get("executors")).stream()
        .filter(row -> text(row, "executor").equals(executor))
        .toList();
  }

  private static List<Integer> totals(JsonNode activity) {
    List<JsonNode> minutes = list(activity.get("minutes"));
    return List.of(
        minutes.size(),
        minutes.stream().mapToInt(minute -> minute.get("completed").asInt()).sum(),
        minutes.stream().mapToInt(minute -> minute.get("failed").asInt()).sum());
  }
}
