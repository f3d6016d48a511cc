package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Background;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerRacesIT {
  private static final String INSERT =
      "insert into dibs.transaction (account, token, side, quantity, unit_price)"
          + " values (?, ?, 'buy', ?, ?)";

  private final Account account = Account.fresh();
  private final TestDatabase database = Shared.database();

  @Test
  void firstPostsAndPlainInsertsAtOnceGiveTheExactSum() {
    for (String token : List.of("A", "B", "C")) {
      Race.run(
          32,
          i -> {
            if (i % 4 == 3) {
              database.execute(INSERT, account.name(), token, i + 1, 2);
            } else {
              post(i, "buy " + (i + 1) + " " + token + " at 2").ok();
            }
          });
      assertFields(account.balance(token), "amount 528, cost 1056");
    }
    assertThat(account.transactions()).hasSize(96);
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void withTenHeldExactlyTenOfTwentySalesSucceed() {
    account.post("buy 10 X at 1");
    List<Reply> replies = Race.of(20, i -> post(i, "sell 1 X at 3"));

    assertThat(replies).filteredOn(reply -> reply.status() == 200).hasSize(10);
    assertThat(replies)
        .filteredOn(reply -> reply.code().equals("insufficient_balance"))
        .hasSize(10);
    assertFields(account.balance("X"), "amount 0, cost 0, realizedGain 20");
  }

  @Test
  void ofRacingPostsWithOneKeyOneIsCreated() {
    List<JsonNode> replies = Race.of(16, i -> post(i, "buy 1 X at 1", "key", "k").ok());

    assertThat(replies).filteredOn(reply -> reply.required("created").asBoolean()).hasSize(1);
    assertThat(replies.stream().map(reply -> text(reply, "id")).distinct()).hasSize(1);
    assertThat(account.amount("X")).isEqualTo("1");
  }

  @Test
  void ofRacingSpellingsOneWins() {
    List<String> spellings = List.of("btc", "BTC", "Btc", "bTC");
    List<Reply> replies = Race.of(16, i -> post(i, "buy 1 " + spellings.get(i / 4) + " at 1"));

    List<JsonNode> held = account.all("list-balances", "balances", account.request());
    assertThat(held).hasSize(1);
    assertFields(held.get(0), "amount 4");
    assertThat(replies)
        .filteredOn(reply -> reply.status() != 200)
        .hasSize(12)
        .allSatisfy(reply -> reply.assertInvalid(text(held.get(0), "token")));
  }

  @ParameterizedTest
  @CsvSource({
    "true, true, 'amount 102, cost 712'",
    "true, false, 'amount 2, cost 12'",
    "false, true, 'amount 101, cost 710'",
    "false, false, 'amount 1, cost 10'"
  })
  void aPostThatWaitedCountsOnlyWhatWasCommitted(boolean held, boolean commits, String expected) {
    if (held) {
      account.post("buy 1 X at 2");
    }
    try (Sql holder = database.begin()) {
      holder.execute(INSERT, account.name(), "X", 100, 7);
      CompletableFuture<Reply> waiting = Background.supply(() -> post(0, "buy 1 X at 10"));
      awaitBlockedBy(holder);
      if (commits) {
        holder.commit();
      } else {
        holder.rollback();
      }
      assertFields(waiting.join().ok().required("balance"), expected);
    }
    assertThat(account.mismatches()).isEmpty();
  }

  /** In SQL, since the server would retry after a deadlock and so hide it. */
  @Test
  void batchesInOppositeOrdersDoNotDeadlock() {
    String batch =
        """
        select count(*) from (
          select array_agg(?::text) as accounts, array_agg('T' || n order by n * ?) as tokens,
            array_agg('buy'::text) as sides, array_agg(1::numeric) as ones
          from generate_series(1, 20) n) p,
        dibs.post_many('transactions', jsonb_build_object(
          'accounts', accounts, 'tokens', tokens, 'sides', sides, 'quantities', ones, 'unit_prices', ones))
        """;
    Race.run(
        6,
        i -> {
          try (Sql caller = new Sql(database.connect())) {
            for (int round = 0; round < 5; round++) {
              caller.execute(batch, account.name(), i % 2 == 0 ? 1 : -1);
            }
          }
        });
    Race.run(
        6,
        i -> {
          JsonNode posts =
              arrayOf(20, n -> account.trade("buy 1 T" + (i < 3 ? n + 1 : 20 - n) + " at 1"));
          patiently(() -> Shared.instance(i).send("post-transaction-batch", "transactions", posts))
              .ok();
        });

    assertThat(account.all("list-balances", "balances", account.request()))
        .hasSize(20)
        .allSatisfy(balance -> assertFields(balance, "amount 36"));
  }

  @Test
  void aBatchLocksNewTokensInAnOrderThatIgnoresLetterCase() {
    try (Sql holder = database.begin()) {
      holder.execute(INSERT, account.name(), "A", 1, 1);
      // By code point B comes before a. Taking it first would deadlock with the holder's next row.
      CompletableFuture<String> batch =
          Background.supply(
              () ->
                  database.text(
                      "select count(*) from dibs.post_many('transactions', jsonb_build_object("
                          + "'accounts', array[?, ?], 'tokens', array['B', 'a'], 'sides', array['buy', 'buy'],"
                          + " 'quantities', array[1, 1], 'unit_prices', array[1, 1]))",
                      account.name(),
                      account.name()));
      awaitBlockedBy(holder);
      holder.execute(INSERT, account.name(), "b", 1, 1);
      holder.commit();
      assertThatThrownBy(batch::join).hasMessageContaining("transactions[1].token");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"first post", "same day", "new day", "correction"})
  void aCallerWithAnOldSnapshotGetsASerializationError(String missed) {
    for (String level : List.of("repeatable read", "serializable")) {
      String token = level.substring(0, 3);
      String buy = "buy 1 " + token + " at 1";
      String id = missed.equals("first post") ? "" : account.post(buy, "date", "2024-01-01");
      try (Sql caller = database.begin()) {
        caller.execute("set transaction isolation level " + level);
        caller.execute("select 1");
        switch (missed) {
          case "correction" -> account.correct(id, "quantity", 2).ok();
          case "new day" -> account.post(buy, "date", "2024-01-02");
          default -> account.post(buy, "date", "2024-01-01");
        }

        assertThatThrownBy(() -> caller.execute(INSERT, account.name(), token, 1, 1))
            .isInstanceOfSatisfying(
                Sql.Failure.class, failure -> assertThat(failure.sqlState()).isEqualTo("40001"));
      }
    }
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aSaleIsNotRefusedOnTheWordOfAnOldSnapshot() {
    account.post("buy 1 X at 1");
    try (Sql caller = database.begin()) {
      caller.execute("set transaction isolation level repeatable read");
      caller.execute("select 1");
      account.post("buy 1 X at 1");

      String sale = "select dibs.post_transaction(?, 'X', 'sell', 2, 1)";
      assertThatThrownBy(() -> caller.execute(sale, account.name()))
          .isInstanceOfSatisfying(
              Sql.Failure.class, failure -> assertThat(failure.sqlState()).isEqualTo("40001"));
    }
  }

  @Test
  void correctionsAndPostsAtOnceLoseNothing() {
    List<String> ids = IntStream.range(0, 8).mapToObj(i -> account.post("buy 1 X at 1")).toList();
    Race.run(
        16,
        i -> {
          if (i < 8) {
            patiently(() -> account.correct(ids.get(i), "quantity", 10)).ok();
          } else {
            post(i, "buy 1 X at 1").ok();
          }
        });

    assertThat(account.amount("X")).isEqualTo("88");
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aHeldPositionTimesOutItsOwnPostsAndNothingElse() {
    String queue = Shared.name("beside-ledger");
    account.post("buy 1 HELD at 1");
    Shared.a().call("enqueue", "queue", queue);

    try (Sql holder = database.begin()) {
      holder.execute(INSERT, account.name(), "HELD", 1, 1);
      List<CompletableFuture<Reply>> stuck =
          IntStream.range(0, 24)
              .mapToObj(
                  i -> Shared.a().sendAsync("post-transaction", account.trade("buy 1 HELD at 1")))
              .toList();
      awaitBlockedBy(holder);

      account.post("buy 1 FREE at 1");
      JsonNode job = Shared.a().call("claim", "queue", queue, "executor", queue).at("/jobs/0");
      JsonNode beat = Shared.a().call("heartbeat", obj("receipts", arr(text(job, "receipt"))));
      assertFields(beat.at("/claims/0"), "held true");
      assertThat(account.amount("HELD")).isEqualTo("1");

      for (CompletableFuture<Reply> reply : stuck) {
        reply.join().assertProblem(503, "timeout");
        assertThat(reply.join().header("Retry-After")).isNotEmpty();
      }
    }
    assertThat(account.amount("HELD")).isEqualTo("1");
  }

  private Reply post(int caller, String words, Object... more) {
    return patiently(
        () -> Shared.instance(caller).send("post-transaction", account.trade(words, more)));
  }

  /** A timeout wrote nothing, and on a loaded machine it says nothing about the race. */
  private static Reply patiently(Supplier<Reply> call) {
    Reply reply = call.get();
    for (int tries = 1; tries < 5 && reply.code().equals("timeout"); tries++) {
      reply = call.get();
    }
    return reply;
  }

  private void awaitBlockedBy(Sql holder) {
    long pid = holder.number("select pg_backend_pid()");
    String blocked =
        "select count(*) from pg_stat_activity where ?::int = any(pg_blocking_pids(pid))";
    try (Sql watcher = new Sql(database.connect())) {
      await()
          .atMost(Duration.ofSeconds(60))
          .pollInterval(Duration.ofMillis(5))
          .until(() -> watcher.number(blocked, pid) > 0);
    }
  }
}
