package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** groupRateLimit. */
class GroupRateIT {
  private final TestQueue queue = TestQueue.create("groupRateLimit", rate(2, "1h"));

  @ParameterizedTest
  @ValueSource(strings = {"oldest", "newest", "fair"})
  void racingClaimsGetExactlyEachGroupsRate(String order) {
    queue.set("order", order);
    for (int round = 0; round < 4; round++) {
      String a = "a" + round;
      String b = "b" + round;
      queue.fill(40, n -> obj("group", n < 20 ? a : b));
      List<JsonNode> claimed =
          Race.of(
                  12,
                  caller ->
                      queue
                          .via(caller)
                          .claim("executor", queue.executor() + caller, "limit", 1 + caller % 3))
              .stream()
              .flatMap(List::stream)
              .toList();
      assertThat(groups(claimed)).containsExactlyInAnyOrder(a, a, b, b);
    }
  }

  @Test
  void aGroupThatMustWaitHidesNoOtherAndIsHeldBack() {
    queue.fill(500, n -> obj("group", "busy"));
    queue.claim("limit", 5).forEach(queue::complete);
    List<String> others = queue.fill(4, n -> obj("group", n == 0 ? "quiet" : null));
    assertThat(ids(queue.claim("limit", 10))).isEqualTo(others);
    assertThat(
            queue
                .server()
                .call("claim", queue.claimRequest("ahead", 0))
                .path("heldBack")
                .asBoolean())
        .isTrue();
    assertThat(queue.listed().get("throttled").asBoolean()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWaitingClaimIsServedAsTheWindowMovesOn(boolean fifo) {
    queue.set("fifo", fifo, "groupRateLimit", rate(1, "300ms"));
    List<Instant> starts = new ArrayList<>();
    for (String id : queue.fill(3, n -> obj("group", "g"))) {
      queue.complete(queue.claimOne("limit", 3, "wait", "20s"));
      starts.add(Instant.parse(queue.job(id).at("/attempts/0/startedAt").asText()));
    }
    for (int n = 1; n < starts.size(); n++) {
      assertThat(Duration.between(starts.get(n - 1), starts.get(n)))
          .isGreaterThanOrEqualTo(Duration.ofMillis(300));
    }
  }

  @Test
  void theTightestPolicyBinds() {
    queue.set("groupConcurrency", 1, "rateLimit", rate(5, "1h"));
    queue.fill(6, n -> obj("group", n < 3 ? "a" : "b"));
    for (int round = 0; round < 2; round++) {
      List<JsonNode> claimed = queue.claim("limit", 10);
      assertThat(groups(claimed)).containsExactly("a", "b");
      claimed.forEach(queue::complete);
    }
    queue.fill(2, n -> obj("group", "c" + n));
    assertThat(groups(queue.claim("limit", 10))).containsExactly("c0");
  }

  @Test
  void onlyAJobThatNeverBeganIsRefunded() {
    queue.fill(5, n -> obj("group", "g"));
    JsonNode first = queue.claimOne();
    queue.release(queue.claimOne());
    assertThat(queue.claim()).isEmpty();
    queue.release(first, "unstarted", true);
    assertThat(ids(queue.claim("limit", 5))).containsExactly(text(first, "id"));
  }

  @Test
  void nothingIsFetchedAhead() {
    queue.fill(5, n -> obj("group", "g" + n));
    assertThat(queue.claim("limit", 5, "ahead", 3)).hasSize(2);
  }

  @Test
  void aNewLimitBindsAtOnceAndNullRemovesIt() {
    queue.fill(6, n -> obj("group", "g"));
    assertThat(queue.claim("limit", 9)).hasSize(2);
    assertThat(queue.claim()).isEmpty();
    assertThat(queue.set("groupRateLimit", rate(3, "1h")).get("groupRateLimit"))
        .isEqualTo(rate(3, "1h"));
    assertThat(queue.claim("limit", 9)).hasSize(1);
    queue.server().call("set-queue", queue.request().putNull("groupRateLimit"));
    assertThat(queue.claim("limit", 9)).hasSize(3);
  }

  @Test
  void aClaimIsForgottenOnlyOnceItHasLeftTheWindow() {
    queue.fill(2, n -> obj("group", n == 0 ? "old" : "recent"));
    queue.claim("limit", 2);
    Shared.database()
        .execute(
            """
            update dibs.group_rate_log
            set claimed_at = now() - case when lane like '%old' then interval '2 hours' else '30 min' end where queue = ?""",
            queue.name());
    Shared.database().execute("select dibs.prune_group_rate_log(now(), 100000)");
    assertThat(
            Shared.database()
                .column(
                    "select split_part(lane, chr(31), 2) from dibs.group_rate_log where queue = ?",
                    queue.name()))
        .containsExactly("recent");
  }

  private static JsonNode rate(int count, String per) {
    return obj("count", count, "per", per);
  }

  private static List<String> groups(List<JsonNode> jobs) {
    return jobs.stream().map(job -> text(job, "group")).toList();
  }
}
