package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SeveralQueuesIT {
  private final List<TestQueue> queues = Stream.generate(TestQueue::create).limit(30).toList();
  private final String executor = Shared.name("worker");

  @Test
  void jobsComeFromTheFirstQueueThatYieldsAny() {
    queues.get(1).set("paused", true);
    queues.get(1).enqueue();
    List<String> later = queues.get(29).fill(1);
    List<String> sooner = queues.get(7).fill(2);
    assertThat(ids(claim(0, "limit", 9))).isEqualTo(sooner);
    assertThat(claim(0, "limit", 9))
        .map(job -> text(job, "id") + text(job, "queue"))
        .containsExactly(later.get(0) + queues.get(29).name());
    assertThat(claim(0)).isEmpty();
  }

  @Test
  void aRepeatIsAnsweredFromWhicheverQueueServedIt() {
    queues.get(5).fill(9);
    queues.get(6).fill(9);
    List<List<JsonNode>> replies = Race.of(8, caller -> claim(caller, "requestId", "r"));
    queues.get(0).enqueue();
    assertThat(replies).containsOnly(claim(0, "requestId", "r"));
    assertThat(text(replies.get(0).get(0), "queue")).isEqualTo(queues.get(5).name());
  }

  @Test
  void aWaitingClaimWakesForAnyOfThem() {
    var waiting = Shared.a().sendAsync("claim", request("wait", "25s"));
    assertStillWaiting(waiting);
    String id = queues.get(20).via(1).enqueue();
    assertThat(texts(waiting.join().ok().get("jobs"), "id")).containsExactly(id);
  }

  @Test
  void nextTakesThemToo() {
    List<String> jobs = queues.get(0).fill(2);
    JsonNode reply = queues.get(0).complete(claim(0).get(0), "next", request());
    assertThat(texts(reply.get("next"), "id")).containsExactly(jobs.get(1));
  }

  @Test
  void badListsAreRefused() {
    Shared.a()
        .send("claim", request("queue", "q"))
        .assertInvalid("queues cannot be given with queue");
    Shared.a().send("claim", request("queues", arr())).assertInvalid("queues must have 1 to 50");
    Shared.a()
        .send("claim", request("queues", arrayOf(51, i -> "q" + i)))
        .assertInvalid("queues must have 1 to 50");
    Shared.a().send("claim", request("queues", arr("q", ""))).assertInvalid("queues[1]");
  }

  private ObjectNode request(Object... fields) {
    return obj("queues", queues.stream().map(TestQueue::name).toList(), "executor", executor)
        .setAll(obj(fields));
  }

  private List<JsonNode> claim(int instance, Object... fields) {
    return list(Shared.instance(instance).call("claim", request(fields)).get("jobs"));
  }
}
