package dev.dibs.workflow;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import dev.dibs.testing.process.Instance;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkflowReadsIT {
  private final Client dibs = Shared.a();
  private final Flows flows = new Flows();

  @Test
  void aKeyFindsItsWorkflowsUnderEveryName() {
    String key = Shared.name("key");
    String first = Flows.start(flows.request("x?").put("key", key));
    Flows.start(flows.request("x?").put("key", key + "-other"));
    String second = Flows.start(new Flows().request("x?").put("key", key));
    Flows.signal(second, "x?");

    assertThat(listed(dibs, obj("key", key))).containsExactly(second, first);
    assertThat(listed(dibs, obj("key", key, "name", flows.name))).containsExactly(first);
    assertThat(listed(dibs, obj("key", key, "state", "completed"))).containsExactly(second);
    JsonNode cursor = dibs.call("list-workflows", "key", key, "limit", 1).get("cursor");
    assertThat(listed(dibs, obj("key", key, "cursor", cursor))).containsExactly(first);
    dibs.send("list-workflows", "key", "").assertInvalid("key");
  }

  @Test
  void aReadWaitsUntilTheWorkflowEndsOrItsPatienceDoes() {
    String id = Flows.start(flows.request("x?", "y? x?").put("key", "k"));
    assertThat(text(dibs.call("get-workflow", "id", id, "wait", "50ms"), "state"))
        .isEqualTo("running");
    var waiting =
        dibs.sendAsync("get-workflow", obj("name", flows.name, "key", "k", "wait", "25s"));
    Flows.signal(id, "x?");
    assertStillWaiting(waiting);
    Flows.signal(id, "y?");

    assertThat(waiting).succeedsWithin(Duration.ofSeconds(15));
    assertThat(waiting.join().ok()).isEqualTo(Flows.get(id));
    dibs.send("get-workflow", "id", id, "wait", "26s").assertInvalid("wait");
    dibs.send("get-workflow", "id", "999999999999", "wait", "25s").assertProblem(404, "not_found");
  }

  @Test
  void keysNeedTheirScopesAndATeamListsOnlyItsOwn() {
    String prefix = flows.name + "%_\\";
    String keys =
        "the-workers-key-0000:work,the-managers-key-000:manage,the-teams-key-000000:read@" + prefix;
    try (Instance server =
        Instance.start(Shared.database(), "DIBS_TICK", "off", "DIBS_API_KEYS", keys)) {
      List<String> ids =
          Stream.of(
                  prefix,
                  prefix + "a",
                  prefix + Character.toString(Character.MAX_CODE_POINT) + "z",
                  flows.name + "ab\\",
                  flows.name + "%_]",
                  flows.name + "%_")
              .map(
                  name -> Flows.start(flows.request("x?").put("name", name).put("key", flows.name)))
              .toList();
      Client team = server.withKey("the-teams-key-000000");
      assertThat(listed(team, obj())).containsExactlyInAnyOrderElementsOf(ids.subList(0, 3));
      assertThat(listed(team, obj("key", flows.name))).isEqualTo(listed(team, obj()));

      String id = flows.start("a", "x?");
      JsonNode receipt = Flows.claimOnly(flows.steps, "a").get("receipt");
      Client worker = server.withKey("the-workers-key-0000");
      worker
          .send("complete", "receipt", receipt, "spawn", arr(flows.step("b")))
          .assertProblem(403, "forbidden", "enqueue");
      worker
          .send("signal-workflow", "id", id, "step", "x?")
          .assertProblem(403, "forbidden", "enqueue");
      worker.send("cancel-workflow", "id", id).assertProblem(403, "forbidden", "manage");
      assertThat(
              text(
                  server.withKey("the-managers-key-000").call("cancel-workflow", "id", id),
                  "state"))
          .isEqualTo("undoing");
    }
  }

  private static List<String> listed(Client caller, JsonNode filter) {
    return texts(caller.call("list-workflows", filter).get("workflows"), "id");
  }
}
