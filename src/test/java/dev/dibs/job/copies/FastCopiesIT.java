package dev.dibs.job.copies;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.job.copies.RandomWork.Receipt;
import dev.dibs.testing.Trees;
import dev.dibs.testing.database.Sql;
import dev.dibs.upgrade.NewDatabase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Claiming and completing are each written three times in SQL, for speed: for many jobs, for one,
 * and for the small calls of many workers. Given the same calls, they must answer and store the
 * same.
 */
class FastCopiesIT {
  private static final int STEPS = 80;
  private static final Set<String> SEEN = new TreeSet<>();

  @AutoClose private final Sql sql = NewDatabase.get().begin();
  private final Twice twice = new Twice(sql);
  private final Random random = new Random();
  private final RandomWork work = new RandomWork(sql, random);
  private final Map<String, JsonNode> lastClaimed = new HashMap<>();

  private record Call(String executor, @Nullable Integer maxHeld, @Nullable String request) {}

  @AfterAll
  static void theSeedsReachedEveryCase() {
    assertThat(SEEN)
        .contains("completed", "replayed", "lost", "several shared", "left out", "several at once")
        .contains("a workflow's step", "reap first", "second attempt", "body left out")
        .contains("a checkpoint", "a trace");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void theyAnswerAndStoreTheSame(long seed) {
    random.setSeed(seed);
    for (int step = 0; step < STEPS; step++) {
      String queue = work.anyQueue();
      work.stir(queue);
      String at = "seed %d, step %d, queue %s".formatted(seed, step, queue);
      switch (random.nextInt(7)) {
        case 0 -> completeManyAndOneByOne("complete_claims at " + at);
        case 1 -> completeSharedAndAlone("complete_together at " + at);
        case 2, 3 -> claimManyAndOneByOne("claim_next at " + at, queue);
        default -> claimSharedAndAlone("claim_together at " + at, queue);
      }
    }
  }

  private void completeManyAndOneByOne(String what) {
    List<Receipt> receipts = work.receipts(2 + random.nextInt(3));
    twice.assertSame(what, () -> completeEach(receipts), () -> complete(receipts));
  }

  private void completeSharedAndAlone(String what) {
    List<Receipt> receipts = work.receipts(1 + random.nextInt(4));
    List<Integer> plain =
        places(receipts.size()).stream().filter(place -> isPlain(receipts, place)).toList();
    List<Receipt> done = plain.stream().map(place -> receipts.get(place - 1)).toList();
    twice.assertSame(
        what,
        () -> {
          assertThat(complete(done)).allMatch("completed"::equals);
          return plain.stream().map(String::valueOf).toList();
        },
        () ->
            column(
                "select unnest((dibs.complete_together(?, ?, ?)).places) order by 1",
                ids(receipts),
                tokens(receipts),
                results(receipts)));
  }

  private void claimManyAndOneByOne(String what, String queue) {
    Call call = new Call(executor(), work.oneIn(3, 1 + random.nextInt(6)), null);
    int limit = 2 + random.nextInt(3);
    Integer lease = work.oneIn(2, 900_000);
    IntFunction<List<String>> inCallsOf =
        size -> {
          List<String> jobs = new ArrayList<>();
          for (int asked = 0; asked < limit; asked += size) {
            jobs.addAll(jobsIn(claim(queue, call, size, lease, Trees.obj())));
          }
          // Lanes are brought up to date by the next claim, so one way is a claim ahead.
          sql.execute("do $$ begin while dibs.tend_lanes() loop end loop; end $$");
          return jobs;
        };
    twice.assertSame(what, () -> inCallsOf.apply(1), () -> inCallsOf.apply(limit));
  }

  private void claimSharedAndAlone(String what, String queue) {
    int count = 1 + random.nextInt(4);
    List<Receipt> receipts = random.nextInt(3) == 0 ? work.receipts(count) : List.of();
    List<Call> calls = new ArrayList<>();
    while (calls.size() < count) {
      calls.add(
          new Call(
              executor(),
              work.oneIn(4, 1 + random.nextInt(6)),
              work.oneIn(3, "request-" + random.nextInt(2))));
    }
    Integer lease = work.oneIn(2, 900_000);
    // A hint is dropped unless it fills the claim, so it means the same only to a single call.
    JsonNode hint = count == 1 ? lastClaimed.getOrDefault(queue, Trees.obj()) : Trees.obj();
    List<Integer> served = new ArrayList<>();

    twice.assertSame(
        what,
        () -> {
          List<String> replies = new ArrayList<>();
          for (JsonNode row : claimShared(queue, receipts, calls, lease, hint)) {
            served.add(row.get("place").asInt());
            replies.add(asUsed(row).toString());
          }
          return replies;
        },
        () -> {
          if (!receipts.isEmpty()) {
            assertThat(completeEach(served.stream().map(place -> receipts.get(place - 1)).toList()))
                .allMatch("completed"::equals);
          }
          return served.stream()
              .map(place -> claim(queue, calls.get(place - 1), 1, lease, hint).toString())
              .toList();
        });

    for (int place : places(count)) {
      boolean fit =
          RandomWork.SHARED.contains(queue) && (receipts.isEmpty() || isPlain(receipts, place));
      // A call with a request's id is left out too where it may be a repeat.
      if (!fit || calls.get(place - 1).request() == null) {
        assertThat(served.contains(place)).as("%s serves call %d", what, place).isEqualTo(fit);
      }
    }
    see("several shared", served.size() > 1);
    see("left out", !served.isEmpty() && served.size() < count);
  }

  private List<JsonNode> claimShared(
      String queue, List<Receipt> done, List<Call> calls, @Nullable Integer lease, JsonNode hint) {
    return column(
            "select to_jsonb(r) from dibs.claim_together(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) r order by place",
            ids(done),
            tokens(done),
            results(done),
            queue,
            lease,
            array(calls.size(), i -> calls.get(i).executor()),
            array(calls.size(), i -> calls.get(i).maxHeld()),
            array(calls.size(), i -> calls.get(i).request()),
            hint.path("hint_priority").numberValue(),
            hint.path("hint_due").textValue(),
            hint.at("/ids/0").numberValue())
        .stream()
        .map(Trees::parse)
        .toList();
  }

  private JsonNode claim(
      String queue, Call call, int limit, @Nullable Integer lease, JsonNode hint) {
    JsonNode reply =
        Trees.parse(
            sql.text(
                "select to_jsonb(r) from dibs.claim_next(?, ?, ?, ?, ?, ?, false, ?, ?, ?) r",
                queue,
                call.executor(),
                limit,
                call.maxHeld(),
                lease,
                call.request(),
                hint.path("hint_priority").numberValue(),
                hint.path("hint_due").textValue(),
                hint.at("/ids/0").numberValue()));
    if (reply.get("ids").size() == 1) {
      lastClaimed.put(queue, reply);
    }
    see("several at once", reply.get("ids").size() > 1);
    return asUsed(reply);
  }

  /** A reply as its caller uses it, with the bodies that it left out. It must match the claims. */
  private JsonNode asUsed(JsonNode row) {
    ObjectNode reply = row.deepCopy();
    // Which call a row answers, and what only one of the functions can say.
    reply.remove(List.of("place", "queue", "completed_queue"));
    see("reap first", reply.get("reap_first").asBoolean());
    JsonNode ids = reply.get("ids");
    for (int i = 0; i < ids.size(); i++) {
      assertThat(
              column(
                  "select place from dibs.claim where job_id = ? and token = ? and lease_until = ?",
                  ids.get(i).asLong(),
                  reply.get("tokens").get(i).asText(),
                  reply.at("/lease_untils/0").asText()))
          .containsExactly(String.valueOf(i + 1));
    }
    if (!ids.isEmpty() && reply.get("payloads").isEmpty()) {
      SEEN.add("body left out");
      String wanted = array(ids.size(), ids::get);
      reply.setAll(
          (ObjectNode) Trees.parse(sql.text("select to_jsonb(dibs.read_bodies(?))", wanted)));
    }
    see("a workflow's step", reply.at("/contexts/0").isTextual());
    see("second attempt", reply.at("/attempts/0").asInt() > 1);
    see("a checkpoint", reply.at("/checkpoints/0").isTextual());
    see("a trace", reply.at("/traceparents/0").isTextual());
    // An array in which no job has a value may as well be null.
    reply.properties().removeIf(field -> field.getValue().toString().matches("null|\\[(null,?)+]"));
    return reply;
  }

  /** Each job of a reply, from its parallel arrays. The first lease is that of them all. */
  private static List<String> jobsIn(JsonNode reply) {
    List<String> jobs = new ArrayList<>();
    for (int i = 0; i < reply.path("ids").size(); i++) {
      ObjectNode job = Trees.obj();
      for (Map.Entry<String, JsonNode> field : reply.properties()) {
        if (field.getValue().hasNonNull(i) && !field.getKey().equals("lease_untils")) {
          job.set(field.getKey(), field.getValue().get(i));
        }
      }
      jobs.add(job.toString());
    }
    return jobs;
  }

  private List<String> completeEach(List<Receipt> receipts) {
    return receipts.stream().flatMap(receipt -> complete(List.of(receipt)).stream()).toList();
  }

  private List<String> complete(List<Receipt> receipts) {
    if (receipts.isEmpty()) {
      return List.of();
    }
    List<String> outcomes =
        column(
            "select unnest((dibs.complete_claims(?, ?, ?)).outcomes)",
            ids(receipts),
            tokens(receipts),
            results(receipts));
    SEEN.addAll(outcomes);
    return outcomes;
  }

  private static boolean isPlain(List<Receipt> receipts, int place) {
    return receipts.get(place - 1).held() && !receipts.get(place - 1).owned();
  }

  private String executor() {
    return "worker-" + random.nextInt(3);
  }

  private static void see(String rareCase, boolean happened) {
    if (happened) {
      SEEN.add(rareCase);
    }
  }

  private List<String> column(String query, @Nullable Object... parameters) {
    return sql.rows(query, parameters).stream().map(row -> row.get(0)).toList();
  }

  private static List<Integer> places(int count) {
    return IntStream.rangeClosed(1, count).boxed().toList();
  }

  private static @Nullable String ids(List<Receipt> receipts) {
    return array(receipts.size(), i -> receipts.get(i).id());
  }

  private static @Nullable String tokens(List<Receipt> receipts) {
    return array(receipts.size(), i -> receipts.get(i).token());
  }

  private static @Nullable String results(List<Receipt> receipts) {
    return array(
        receipts.size(), i -> receipts.get(i).id().endsWith("7") ? null : receipts.get(i).id());
  }

  private interface Item {
    @Nullable Object at(int index);
  }

  /** An array's text, or null if no item has a value, as the server sends it. */
  private static @Nullable String array(int size, Item item) {
    return IntStream.range(0, size).allMatch(i -> item.at(i) == null)
        ? null
        : IntStream.range(0, size)
            .mapToObj(i -> Objects.toString(item.at(i)))
            .collect(Collectors.joining(",", "{", "}"));
  }
}
