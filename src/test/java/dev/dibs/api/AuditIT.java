package dev.dibs.api;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import dev.dibs.testing.process.Instance;
import java.util.List;
import org.junit.jupiter.api.Test;

class AuditIT {
  @Test
  void eachCallThatNeedsManageOrAdminLogsOneLineWithNoSecret() {
    String name = Shared.name("audited") + "\", \"outcome\": \"forged";
    String keys = "hush-admin:admin,hush-reader:read";
    try (Instance server =
        Instance.start(Shared.database(), "DIBS_TICK", "off", "DIBS_API_KEYS", keys)) {
      Client admin = server.withKey("hush-admin");
      Client reader = server.withKey("hush-reader");
      String id = text(admin.call("enqueue", "queue", name), "id");
      ObjectNode post =
          obj("account", name, "token", "T", "side", "buy", "quantity", 1, "unitPrice", 1);
      admin.call("post-transaction", post);
      post.put("date", "2020-01-01").put("backdate", true).put("reason", "hush");

      admin.call("update-job", "id", id, "payload", obj("name", "hush"));
      reader.send("cancel-job", "id", id);
      admin.send("set-queue", "queue", name, "push", obj("url", "hush", "secret", "hush"));
      admin.send("retry-job", "{\"id\": \"1\", ");
      admin.call(
          "post-transaction-batch", "transactions", arr(post, post.deepCopy().put("token", "U")));
      admin
          .withHeader("ce-specversion", "1.0")
          .withHeader("ce-source", "/audit")
          .withHeader("ce-id", "1")
          .withHeader("ce-type", "dibs.cancel-jobs")
          .request("POST", "/", obj("queue", name, "search", "hush").toString().getBytes(UTF_8));

      List<JsonNode> expected =
          List.of(
              line(admin, "update-job", "ok", "id", id),
              line(reader, "cancel-job", "forbidden", "id", id),
              line(admin, "set-queue", "invalid_request", "queue", name),
              line(admin, "retry-job", "invalid_request", "id", "1"),
              line(admin, "post-transaction-batch", "ok", "account", name, "token", arr("T", "U")),
              line(admin, "cancel-jobs", "ok", "queue", name));
      eventually().untilAsserted(() -> assertThat(audited(server)).isEqualTo(expected));
      assertThat(server.log()).doesNotContain("hush");
    }
  }

  private static JsonNode line(Client caller, String function, String outcome, Object... names) {
    return obj(names)
        .put("function", function)
        .put("outcome", outcome)
        .put("fingerprint", text(caller.call("get-key"), "fingerprint"));
  }

  private static List<JsonNode> audited(Instance server) {
    return server
        .log()
        .lines()
        .filter(line -> line.contains(" audit {"))
        .map(line -> Trees.parse(line.substring(line.indexOf('{'))))
        .toList();
  }
}
