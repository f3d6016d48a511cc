package dev.dibs.ledger.model;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.ledger.Account;
import dev.dibs.testing.Background;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Waits;
import dev.dibs.testing.database.Sql;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Calls that meet in positions which transfers link. */
class TransferRacesIT {
  private static final List<String> TOKENS = List.of("A", "B", "C", "D", "E");
  private static final LocalDate FIRST_DAY = LocalDate.of(2024, 1, 1);

  private final Account account = Account.fresh();

  /** A deadlock would show as a 503. */
  @Test
  void racingTransfersInCirclesCorrectionsAndBackdatedBatchesNeitherMakeNorLoseCost() {
    List<String> openings =
        TOKENS.stream()
            .map(token -> text(Shared.a().call("post-transaction", buy(token, 10_000, 0)), "id"))
            .toList();
    Race.run(
        6,
        caller -> {
          Random random = new Random(caller);
          List<String> ids = new ArrayList<>(openings);
          for (int step = 0; step < 30; step++) {
            act(random, step, ids).ok();
          }
        });

    List<ObjectNode> journal = journal();
    Books books = new Books(journal);
    for (String token : TOKENS) {
      assertThat(account.snapshots(token))
          .<JsonNode>map(day -> ((ObjectNode) day).without(List.of("currency", "localCurrency")))
          .isEqualTo(books.snapshots(new Books.Position(account.name(), token)));
    }
    assertThat(account.mismatches()).isEmpty();
    String paidLessHeld =
        """
        select trim_scale(
          (select sum(total) from dibs.corrected_transaction where account = ? and side = 'buy')
          - (select sum(cost) from (
              select distinct on (token) cost from dibs.balance where account = ? order by token, date desc) latest))
        """;
    assertThat(Shared.database().text(paidLessHeld, account.name(), account.name())).isEqualTo("0");
  }

  @Test
  void aCorrectionFindsTheTransfersThatWereMadeWhileItWaited() {
    String first = account.post("buy 10 C at 100", "date", FIRST_DAY);
    account.transfer("10 C to B", "date", FIRST_DAY).ok();
    try (Sql other = Shared.database().begin()) {
      other.execute(
          "select dibs.post_transfer(?, 'B', ?, 'A', 10)", account.name(), account.name());
      CompletableFuture<Reply> correction =
          Background.supply(() -> account.correct(first, "unitPrice", 200));
      awaitOneWaitingFor(other);
      other.commit();
      correction.join().ok();
    }
    assertFields(account.balance("A"), "amount 10, cost 2000");
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aChangeThatMustWaitForAnEarlierPositionHoldsNoLaterOneMeanwhile() {
    String first = account.post("buy 10 B at 100", "date", FIRST_DAY);
    account.transfer("5 B to A", "date", FIRST_DAY).ok();
    String post = "select dibs.post_transaction(?, ?, 'buy', 1, 1)";
    try (Sql other = Shared.database().begin()) {
      other.execute(post, account.name(), "A");
      CompletableFuture<Reply> correction =
          Background.supply(() -> account.correct(first, "unitPrice", 200));
      awaitOneWaitingFor(other);
      other.execute("set local lock_timeout = '100ms'");
      other.execute(post, account.name(), "B");
      other.commit();
      correction.join().ok();
    }
    assertFields(account.balance("A"), "cost 1001");
    assertFields(account.balance("B"), "cost 1001");
  }

  @Test
  void ofTwoCurrenciesThatRaceToLinkedPositionsOneWinsInBoth() {
    for (int round = 0; round < 10; round++) {
      List<String> tokens = List.of("A" + round, "B" + round);
      account.post("buy 2 " + tokens.get(0) + " at 1");
      account.transfer("1 " + tokens.get(0) + " to " + tokens.get(1)).ok();
      List<Integer> statuses =
          Race.of(
              2,
              i -> account.send("buy 1 " + tokens.get(i) + " at 1", "currency", "C" + i).status());
      assertThat(statuses).containsExactlyInAnyOrder(200, 409);
      tokens.forEach(
          token -> assertFields(account.balance(token), "currency C" + statuses.indexOf(200)));
    }
  }

  @Test
  void racingRepeatsOfAKeyMoveOnce() {
    account.post("buy 10 A at 1");
    assertThat(Race.of(8, i -> text(account.transfer("1 A to B", "key", "k").ok(), "created")))
        .containsOnlyOnce("true");
    assertThat(account.amount("B")).isEqualTo("1");
  }

  @Test
  void aCorrectionFromASnapshotThatMissedATransferEndsInASerializationError() {
    String first = account.post("buy 10 A at 100", "date", FIRST_DAY);
    try (Sql stale = Shared.database().begin()) {
      stale.execute("set transaction isolation level repeatable read");
      stale.execute("select from dibs.position limit 1");
      account.transfer("10 A to B").ok();
      assertThatThrownBy(
              () ->
                  stale.execute(
                      "select dibs.correct_transaction(?::bigint, 'r', p_unit_price => 200)",
                      first))
          .isInstanceOfSatisfying(
              Sql.Failure.class, failure -> assertThat(failure.sqlState()).isEqualTo("40001"));
    }
  }

  private Reply act(Random random, int step, List<String> ids) {
    int from = random.nextInt(TOKENS.size());
    String token = TOKENS.get(from);
    String other = TOKENS.get((from + 1 + random.nextInt(2)) % TOKENS.size());
    int day = 1 + random.nextInt(step + 1);
    int quantity = 1 + random.nextInt(30);
    return switch (random.nextInt(6)) {
      case 0 -> account.correct(ids.get(from), "total", 1 + random.nextInt(99_999));
      case 1 ->
          Shared.b()
              .send(
                  "post-transaction-batch",
                  obj("transactions", List.of(buy(other, quantity, day), buy(token, 7, step + 1))));
      case 2 ->
          ids.size() == TOKENS.size()
              ? Shared.b().send("post-transaction", buy(token, quantity, day))
              : account.correct(
                  ids.remove(ids.size() - 1),
                  random.nextBoolean()
                      ? new Object[] {"void", true}
                      : new Object[] {"quantity", quantity});
      default -> {
        Reply reply =
            account.transfer(
                quantity + " " + token + " to " + other,
                "date",
                FIRST_DAY.plusDays(day),
                "backdate",
                true,
                "reason",
                "raced");
        ids.add(text(reply.ok(), "id"));
        yield reply;
      }
    };
  }

  private ObjectNode buy(String token, int quantity, int day) {
    return account
        .request(
            "token", token, "side", "buy", "quantity", quantity, "date", FIRST_DAY.plusDays(day))
        .setAll(obj("total", 100 + day, "localTotal", 71, "backdate", true, "reason", "raced"));
  }

  /** The account's journal as listed, in the form that the model takes. */
  private List<ObjectNode> journal() {
    List<ObjectNode> journal = new ArrayList<>();
    for (JsonNode listed : account.transactions()) {
      long id = listed.get("id").asLong();
      long sender = Math.min(id, listed.at("/counterpart/id").asLong(id));
      journal.add(((ObjectNode) listed).put("n", id).put("transfer", sender));
    }
    journal.sort(Comparator.comparingLong(entry -> entry.get("n").asLong()));
    return journal;
  }

  private static void awaitOneWaitingFor(Sql holder) {
    long pid = holder.number("select pg_backend_pid()");
    String waiting =
        "select count(*) from pg_stat_activity where ?::int = any (pg_blocking_pids(pid))";
    Waits.eventually().until(() -> Shared.database().number(waiting, pid) > 0);
  }
}
