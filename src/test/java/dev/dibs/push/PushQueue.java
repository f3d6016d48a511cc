package dev.dibs.push;

import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import java.time.Duration;
import java.util.Base64;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** A new queue that pushes to a path of its own under /hooks. */
record PushQueue(Client dibs, String name, Receiver.Endpoint endpoint) {
  static final Duration PATIENCE = Duration.ofSeconds(45);
  static final String SECRET =
      "whsec_"
          + Base64.getEncoder().encodeToString("only for tests, 32 bytes of text".getBytes(UTF_8));

  /** The settings are relaxed JSON for set-queue; the push field gets a URL and a secret. */
  static PushQueue create(Client dibs, Receiver receiver, String settings) {
    String name = Shared.name("push");
    ObjectNode request = ((ObjectNode) json(settings)).put("queue", name);
    ObjectNode push = request.withObjectProperty("push").put("secret", SECRET);
    push.put("url", push.path("url").asText(receiver.url("/hooks/" + name)));
    dibs.call("set-queue", request);
    return new PushQueue(dibs, name, receiver.at("/hooks/" + name));
  }

  String enqueue() {
    return dibs.call("enqueue", "queue", name).get("id").asText();
  }

  void enqueue(int count, IntFunction<ObjectNode> job) {
    dibs.call("enqueue-batch", "jobs", arrayOf(count, i -> job.apply(i).put("queue", name)));
  }

  void enqueue(int count) {
    enqueue(count, i -> obj("payload", i));
  }

  Receiver.Delivery next() throws InterruptedException {
    return endpoint.next();
  }

  JsonNode job(String id) {
    return dibs.call("get-job", "id", id);
  }

  JsonNode awaitState(String id, String state) {
    return awaitJob(id, job -> job.get("state").asText().equals(state));
  }

  JsonNode awaitJob(String id, Predicate<JsonNode> condition) {
    return await().atMost(PATIENCE).until(() -> job(id), condition);
  }

  /** The queue as list-queues shows it. */
  JsonNode describe() {
    return list(dibs.call("list-queues", "limit", 1000).get("queues")).stream()
        .filter(queue -> queue.get("queue").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  int count(String state) {
    return describe().get("counts").path(state).asInt();
  }

  void awaitCount(String state, int expected) {
    await().atMost(PATIENCE).until(() -> count(state), count -> count == expected);
  }
}
