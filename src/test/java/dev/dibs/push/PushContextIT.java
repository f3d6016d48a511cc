package dev.dibs.push;

import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PushContextIT {
  @Test
  void aPushCarriesItsJobsTraceAndCheckpoints() throws Exception {
    String trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    PushQueue queue = Pushing.queue("{push: {ack: 'receipt'}}");
    queue.enqueue(1, i -> obj("traceparent", trace));
    Receiver.Delivery first = queue.next();
    assertThat(first.header("traceparent")).isEqualTo(trace);
    first.reply(202, "");
    queue.dibs().call("checkpoint", "receipt", first.job().get("receipt"), "name", "a", "value", 1);
    queue.dibs().call("fail", "receipt", first.job().get("receipt"), "retryIn", 0);

    Receiver.Delivery again = queue.next();
    again.reply(202, "");
    JsonNode second = again.job();
    assertThat(second.get("checkpoints")).isEqualTo(obj("a", 1));
    queue.dibs().call("complete", "receipt", second.get("receipt"));
  }

  @Test
  void everyOneOfManyQueuesGetsItsJob() throws Exception {
    List<PushQueue> queues = Stream.generate(() -> Pushing.queue("{}")).limit(40).toList();
    Pushing.A.call(
        "enqueue-batch", "jobs", queues.stream().map(queue -> obj("queue", queue.name())).toList());
    for (PushQueue queue : queues) {
      queue.next().reply(200, "");
    }
    queues.get(39).awaitCount("completed", 1);
  }
}
