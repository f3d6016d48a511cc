package dev.dibs.job;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class LineageIT {
  private static final String TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
  private static final String OTHER_TRACE = TRACE.replace("4bf9", "0000");

  private final TestQueue queue = TestQueue.create();

  @Test
  void aFollowUpNamesItsParentAndInheritsItsTrace() {
    String parent = queue.enqueue("traceparent", TRACE);
    JsonNode job = queue.claimOne();
    assertThat(text(job, "traceparent")).isEqualTo(TRACE);
    assertThat(job.has("parentId")).isFalse();
    JsonNode done =
        queue.complete(
            job, "enqueue", arr(queue.request(), queue.request("traceparent", OTHER_TRACE)));

    List<JsonNode> children = queue.claim("limit", 2);
    assertThat(children).map(child -> text(child, "parentId")).containsOnly(parent);
    assertThat(children)
        .map(child -> text(child, "traceparent"))
        .containsExactly(TRACE, OTHER_TRACE);
    JsonNode replayed =
        Shared.a().call("complete-batch", "jobs", arr(obj("receipt", job.get("receipt"))));
    assertThat(replayed.at("/jobs/0/enqueued")).isEqualTo(done.get("enqueued")).hasSize(2);
  }

  @Test
  void aUidIsAUuidThatStaysWithItsJob() {
    queue.fill(3);
    List<JsonNode> jobs = queue.claim("limit", 3);
    assertThat(jobs)
        .map(job -> UUID.fromString(text(job, "uid")))
        .doesNotHaveDuplicates()
        .allMatch(uid -> uid.version() == 8 && uid.variant() == 2);
    JsonNode first = jobs.get(0);
    queue.fail(first, "retryIn", 0);
    assertThat(text(queue.claimOne(), "uid"))
        .isEqualTo(text(first, "uid"))
        .isEqualTo(
            Shared.database()
                .text(
                    "select dibs.uid_of(id, created_at) from dibs.job where id = ?",
                    text(first, "id")));
  }
}
