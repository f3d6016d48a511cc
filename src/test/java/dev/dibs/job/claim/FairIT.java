package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.job.SlowClaims;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FairIT {
  private final TestQueue queue = TestQueue.create("order", "fair");

  @Test
  void groupsTakeTurnsAndJobsWithNoGroupShareOne() {
    add("a", "a", "a", "a", "b", "b", "c", "", "", "");
    assertThat(groups(5)).containsExactly("a", "b", "c", "", "a");
    add("d");
    assertThat(groups(9)).containsExactly("b", "", "a", "d", "", "a");
  }

  @Test
  void aNewGroupWaitsOneTurnBehindABacklog() {
    queue.fill(3000, i -> obj("group", "big"));
    queue.claim("limit", 10);
    add("new");
    assertThat(List.of(groups(1), groups(1))).containsExactly(List.of("big"), List.of("new"));
  }

  @Test
  void priorityComesFirstAndCapsStillBind() {
    queue.set("groupConcurrency", 3);
    add("a", "a", "b", "b", "b", "b");
    queue.fill(2, i -> obj("group", "c", "priority", 1));
    assertThat(groups(20)).containsExactly("c", "c", "a", "b", "a", "b", "b");
  }

  @Test
  void aSlotThatIsFreedWhileACapIsSetIsNotLost() {
    add("a", "a");
    String receipt = text(queue.claimOne(), "receipt");
    try (Sql worker = Shared.database().begin()) {
      worker.execute("select dibs.complete(?)", receipt);
      queue.set("groupConcurrency", 1);
      assertThat(groups(1)).isEmpty();
      worker.commit();
    }
    assertThat(groups(1)).containsExactly("a");
  }

  @Test
  void itBindsJobsThatWereWaitingAndCanBeTakenOff() {
    queue.set("order", "newest", "groupConcurrency", 9);
    add("a", "a", "a", "a", "b", "b", "b", "");
    assertThat(groups(1)).containsExactly("");
    queue.set("order", "fair", "groupConcurrency", null);
    assertThat(groups(3)).containsExactly("a", "b", "a");
    queue.set("order", null);
    assertThat(groups(9)).containsExactly("a", "a", "b", "b");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void claimsOfAnySizeFollowALineOfGroups(long seed) {
    Random random = new Random(seed);
    Map<String, Deque<String>> line = new LinkedHashMap<>();
    for (int round = 0; round < 40; round++) {
      for (int adds = random.nextInt(3); adds > 0; adds--) {
        String group = "g" + random.nextInt(8);
        line.computeIfAbsent(group, joined -> new ArrayDeque<>())
            .addAll(
                queue.fill(
                    1 + random.nextInt(random.nextBoolean() ? 2 : 20), i -> obj("group", group)));
      }
      // A group that ran empty gives up its place only if it still is at the next claim.
      line.values().removeIf(Deque::isEmpty);
      int limit = 1 + random.nextInt(12);
      List<String> expected = new ArrayList<>();
      while (expected.size() < limit && !line.values().stream().allMatch(Deque::isEmpty)) {
        String group =
            line.keySet().stream()
                .filter(name -> !line.get(name).isEmpty())
                .findFirst()
                .orElseThrow();
        Deque<String> jobs = line.remove(group);
        expected.add(jobs.poll());
        line.put(group, jobs);
      }
      assertThat(ids(queue.via(round).claim("limit", limit)))
          .as("round %d", round)
          .isEqualTo(expected);
    }
  }

  @Test
  void racingClaimsServeEveryGroupOnceBeforeAnyTwice() {
    queue.fill(60, i -> obj("group", "g" + i / 5));
    SlowClaims.during(
        queue,
        () ->
            assertThat(Race.of(12, caller -> text(queue.via(caller).claimOne(), "group")))
                .doesNotHaveDuplicates());
  }

  private void add(String... groups) {
    queue.fill(groups.length, i -> groups[i].isEmpty() ? obj() : obj("group", groups[i]));
  }

  private List<String> groups(int limit) {
    return queue.claim("limit", limit).stream().map(job -> job.path("group").asText()).toList();
  }

  @Test
  void oneGroupWithAHigherPriorityIsServedFirstAndTheOthersShareTheRest() {
    TestQueue mixed = TestQueue.create("order", "fair");
    mixed.fill(500, i -> obj("group", "g" + i % 50, "payload", "plain"));
    mixed.fill(30, i -> obj("group", "urgent", "priority", 1, "payload", "urgent"));
    List<JsonNode> jobs = mixed.claim("limit", 130);
    assertThat(jobs.subList(0, 30)).allMatch(job -> job.get("group").asText().equals("urgent"));
    assertThat(
            jobs.subList(30, 130).stream()
                .collect(groupingBy(job -> job.get("group"), counting()))
                .values())
        .hasSize(50)
        .containsOnly(2L);
  }
}
