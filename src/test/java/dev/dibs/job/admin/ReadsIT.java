package dev.dibs.job.admin;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReadsIT {
  private static final int FIVE_MIB = 5 << 20;

  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @Test
  void aJobIsFoundByIdOrByQueueAndKey() {
    JsonNode request =
        queue.request("key", "k", "group", "g", "priority", 3, "maxAttempts", 2, "payload", arr(1));
    JsonNode job = queue.job(text(server.call("enqueue", request), "id"));
    request
        .properties()
        .forEach(field -> assertThat(job.get(field.getKey())).isEqualTo(field.getValue()));
    assertThat(server.call("get-job", queue.request("key", "k"))).isEqualTo(job);
    server.send("get-job", queue.request("key", "other")).assertProblem(404, "not_found");
  }

  @Test
  void listsAreNewestFirstAndFilterByStateAndGroup() {
    List<String> ids = queue.fill(6, i -> obj("group", i % 2 == 0 ? "even" : "odd"));
    List<JsonNode> held = queue.claim("limit", 3);
    queue.complete(held.get(0));
    queue.fail(held.get(1), "retry", false);
    server.call("cancel-job", "id", ids.get(3));

    assertThat(queue.jobs())
        .map(job -> text(job, "state"))
        .containsExactly("waiting", "waiting", "cancelled", "running", "failed", "completed");
    List<String> states = List.of("completed", "failed", "running", "CANCELLED");
    for (int i = 0; i < states.size(); i++) {
      assertThat(ids(queue.jobs("state", states.get(i)))).containsExactly(ids.get(i));
    }
    assertThat(ids(queue.jobs("state", "waiting"))).containsExactly(ids.get(5), ids.get(4));
    assertThat(ids(queue.jobs("group", "odd"))).containsExactly(ids.get(5), ids.get(3), ids.get(1));
    assertThat(ids(queue.jobs("group", "odd", "state", "waiting"))).containsExactly(ids.get(5));
    assertThat(queue.listed().get("counts"))
        .isEqualTo(json("{waiting: 2, running: 1, completed: 1, failed: 1, cancelled: 1}"));
  }

  @Test
  void aListWithNoFilterSpansQueues() {
    String first = queue.enqueue();
    String second = TestQueue.create().enqueue();
    assertThat(texts(server.call("list-jobs").path("jobs"), "id"))
        .containsSubsequence(second, first);
  }

  @Test
  void aPrefixOfQueuesIsPlainText() {
    List<String> names =
        Stream.of("%a", "%b", "_a", "\\a", "xa", "😀a").map(end -> queue.name() + end).toList();
    names.forEach(name -> server.call("enqueue", "queue", name));
    for (String start : List.of("%", "_", "\\", "😀")) {
      String prefix = queue.name() + start;
      assertThat(texts(server.call("list-queues", "prefix", prefix).path("queues"), "queue"))
          .isEqualTo(names.stream().filter(name -> name.startsWith(prefix)).toList());
    }
    server.send("list-queues", "prefix", "\0").assertInvalid("prefix");
  }

  @Test
  void pagesHaveAHundredJobsAndNewJobsDoNotShiftThem() {
    List<String> ids = new ArrayList<>(queue.fill(150));
    Collections.reverse(ids);
    JsonNode first = server.call("list-jobs", queue.request());
    queue.enqueue();
    JsonNode second = server.call("list-jobs", queue.request("cursor", first.get("cursor")));

    assertThat(texts(first.path("jobs"), "id")).isEqualTo(ids.subList(0, 100));
    assertThat(texts(second.path("jobs"), "id")).isEqualTo(ids.subList(100, 150));
    assertThat(text(second, "cursor")).isEqualTo("null");
  }

  @Test
  void dueCountsTheJobsOfEveryPriorityAndGroupThatAreNotDelayed() {
    queue.fill(
        600,
        i ->
            obj(
                "priority",
                i / 4,
                "group",
                i % 2 == 0 ? "g" : null,
                "delay",
                i % 4 < 2 ? "0s" : "1h"));
    queue.claimOne();
    assertThat(text(queue.listed(), "due")).isEqualTo("299");
  }

  @Test
  void oldestDueAtIsThatOfTheLongestWaitingJobWhateverItsPriority() {
    queue.enqueue("runAt", "2003-01-01T00:00:00Z", "priority", 1);
    queue.enqueue("runAt", "2002-01-01T00:00:00Z");
    assertThat(instant(queue.listed(), "oldestDueAt")).isEqualTo("2002-01-01T00:00:00Z");
    queue.claim("limit", 2);
    assertThat(text(queue.listed(), "oldestDueAt")).isEqualTo("null");
  }

  @Test
  void claimsAndListsOfLargeJobsReturnFewerAndLoseNone() {
    // Three bytes a character, so a budget that counted characters would overflow.
    String large = "€".repeat(340_000);
    List<String> ids = Stream.generate(() -> queue.enqueue("payload", large)).limit(8).toList();

    Reply first = server.send("claim", queue.claimRequest("limit", 8));
    assertThat(first.body().getBytes(UTF_8).length).isLessThan(FIVE_MIB);
    List<JsonNode> jobs = list(first.ok().path("jobs"));
    assertThat(queue.listed().at("/counts/running").asInt()).isEqualTo(jobs.size());
    jobs.addAll(queue.claim("limit", 8));
    assertThat(ids(jobs)).isEqualTo(ids);

    jobs.forEach(job -> queue.complete(job, "result", large));
    assertThat(server.send("list-jobs", queue.request()).body().getBytes(UTF_8).length)
        .isLessThan(FIVE_MIB);
    assertThat(ids(queue.jobs())).containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void aJobWithManyLongErrorsShowsItsLatestAttempts() {
    // Each control character takes six bytes in JSON.
    String error = "\u0001".repeat(65_536);
    String id = queue.enqueue("maxAttempts", 20, "payload", "x".repeat(1_000_000));
    for (int attempt = 1; attempt <= 20; attempt++) {
      queue.fail(queue.claimOne(), "error", error, "retryIn", 0);
    }

    Reply reply = server.send("get-job", "id", id);
    assertThat(reply.body().getBytes(UTF_8).length).isLessThan(FIVE_MIB);
    assertThat(texts(reply.ok().path("attempts"), "attempt")).endsWith("19", "20");
  }

  @Test
  void aListOfJobsWithLongErrorsStaysUnderTheReplyLimit() {
    List<String> ids = queue.fill(20);
    queue
        .claim("limit", 20)
        .forEach(job -> queue.fail(job, "error", "\u0001".repeat(65_536), "retry", false));
    assertThat(server.send("list-jobs", queue.request()).body().getBytes(UTF_8).length)
        .isLessThan(FIVE_MIB);
    assertThat(ids(queue.jobs())).containsExactlyInAnyOrderElementsOf(ids);
  }
}
