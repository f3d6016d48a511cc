package dev.dibs.team;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import java.util.Map;

/**
 * One of each thing under a prefix, made by an admin.
 *
 * @param proofs the ids and the receipt, by their placeholders in {@link TeamCases}
 */
record Team(String prefix, Map<String, String> proofs) {
  static final String EXECUTOR = "every-teams-worker";

  static Team create(String prefix) {
    Client admin = Shared.a();
    String name = prefix + "x";
    JsonNode step = obj("name", "first", "queue", name);
    JsonNode workflow =
        admin.call(
            "start-workflow",
            "name",
            name,
            "key",
            "k",
            "steps",
            arr(step, obj("name", "gate", "signal", true)));
    JsonNode claim = obj("queue", name, "executor", EXECUTOR, "lease", "1h");
    JsonNode running = admin.call("claim", claim).at("/jobs/0");
    admin.call("enqueue", "queue", name, "group", "shared-group");
    admin.call("complete", "receipt", admin.call("claim", claim).at("/jobs/0/receipt"));
    JsonNode job =
        admin.call("enqueue", "queue", name, "key", "k", "delay", "1h", "payload", "needle");
    admin.call("set-schedule", "name", name, "cron", "@yearly", "job", obj("queue", name));
    JsonNode transaction =
        admin.call(
            "post-transaction",
            "account",
            name,
            "token",
            "T",
            "side",
            "buy",
            "quantity",
            1,
            "unitPrice",
            1);
    return new Team(
        prefix,
        Map.of(
            "#job", text(job, "id"),
            "#workflow", text(workflow, "id"),
            "#transaction", text(transaction, "id"),
            "@receipt", text(running, "receipt")));
  }

  String name() {
    return fill("$x");
  }

  /** What a placeholder stands for. Any other text stands for itself. */
  String fill(String text) {
    return text.startsWith("$") ? prefix + text.substring(1) : proofs.getOrDefault(text, text);
  }
}
