package dev.dibs.fault;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.fault.check.History;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Makes the work, each item under a key that makes a repeat safe. */
public final class Producer {
  private static final int BATCH = 1000;

  private final Names names;
  private final History history;
  private final RetryingClient client;

  public Producer(Names names, History history, RetryingClient client) {
    this.names = names;
    this.history = history;
    this.client = client;
  }

  /** Attempts never run out, so only a planned failure ends a job as failed. */
  void setQueues() {
    Stream.concat(names.plainQueues().stream(), Stream.of(names.steps(), names.undos()))
        .forEach(queue -> client.call("set-queue", obj("queue", queue, "maxAttempts", 10_000)));
    client.call("set-queue", obj("queue", names.paid(), "concurrency", Names.PAID_CONCURRENCY));
  }

  public void enqueueBatches(String queue, int count) {
    for (int left = count; left > 0; left -= BATCH) {
      JsonNode jobs = arrayOf(Math.min(left, BATCH), i -> job(queue));
      JsonNode replies = client.call("enqueue-batch", obj("jobs", jobs)).get("jobs");
      for (int i = 0; i < jobs.size(); i++) {
        acknowledge(jobs.get(i), replies.get(i));
      }
    }
  }

  public void enqueue(String queue) {
    JsonNode job = job(queue);
    acknowledge(job, client.call("enqueue", job));
  }

  /** A diamond. Four in ten have a step that fails for good, and one in ten is cancelled. */
  void startWorkflow(Random random) {
    long serial = history.nextSerial();
    int fate = random.nextInt(10);
    boolean doomed = fate < Names.STEPS.size();
    JsonNode input = obj("serial", serial, "failAt", doomed ? Names.STEPS.get(fate) : null);
    JsonNode steps =
        arr(
            step("first"),
            step("left", "first"),
            step("right", "first"),
            step("last", "left", "right"));
    JsonNode request =
        obj("name", names.prefix(), "key", "w" + serial, "input", input, "steps", steps);
    String id = client.call("start-workflow", request).get("id").asText();
    boolean cancelled = false;
    if (fate == 9) {
      Time.pass(random.nextInt(40));
      cancelled = client.callUnless("wrong_state", "cancel-workflow", obj("id", id)).isPresent();
    }
    history.acknowledge(new History.Workflow(id, serial, doomed, cancelled));
  }

  private JsonNode step(String name, String... needs) {
    JsonNode undo = obj("queue", names.undos());
    return obj("name", name, "queue", names.steps(), "needs", List.of(needs), "undo", undo);
  }

  private ObjectNode job(String queue) {
    long serial = history.nextSerial();
    return obj("queue", queue, "key", "j" + serial).put("payload", serial);
  }

  private void acknowledge(JsonNode job, JsonNode reply) {
    history.acknowledge(
        reply.get("id").asLong(),
        new History.Job(job.get("queue").asText(), job.get("payload").asLong()));
  }
}
