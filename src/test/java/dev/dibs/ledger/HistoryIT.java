package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Totals, withdrawals, splits, backdating and gains. */
class HistoryIT {
  private final Account account = Account.fresh();

  @Test
  void aTotalCountsExactlyAndTheLastFormGivenCounts() {
    String id = text(post("{side: 'buy', quantity: 3, total: 100, fee: 2, key: 'k'}").ok(), "id");
    assertFields(account.balance("X"), "cost 102, meanPrice 34");
    assertFields(account.transactions().get(0), "total 100, unitPrice 33.333333333333333333333333");
    assertFields(
        post("{side: 'buy', quantity: 3, total: 100, fee: 2, key: 'k'}").ok(), "created false");
    post("{side: 'buy', quantity: 3, total: 101, fee: 2, key: 'k'}")
        .assertProblem(409, "key_reused", "total");

    assertFields(account.correct(id, "quantity", 4).ok().get("balance"), "cost 102");
    assertFields(account.correct(id, "unitPrice", 10).ok().get("balance"), "cost 42");
    JsonNode listed = account.transactions().get(0);
    assertThat(listed.has("total")).isFalse();
    assertFields(listed.get("original"), "total 100");
  }

  @Test
  void aWithdrawalReleasesCostAndASplitKeepsItInAPlainInsertToo() {
    account.post("buy 10 X at 6", "localUnitPrice", 3, "date", "2024-01-01");
    Shared.database()
        .execute(
            """
        insert into dibs.transaction (account, token, side, quantity, total, local_total, date) values
          (?, 'X', 'withdrawal', 2, null, null, '2024-01-02'), (?, 'X', 'split', -4, null, null, '2024-01-03'),
          (?, 'X', 'sell', 1, 20, 7, '2024-01-04')
        """,
            account.name(),
            account.name(),
            account.name());
    List<JsonNode> days = account.snapshots("X");
    assertFields(days.get(1), "amount 8, cost 48, meanPrice 6, realizedGain 0, localCost 24");
    assertFields(days.get(2), "amount 4, cost 48, meanPrice 12, localMeanPrice 6");
    assertFields(days.get(3), "amount 3, realizedGain 8, localRealizedGain 1");
    assertFields(account.transactions().get(1), "unitPrice 0, localUnitPrice 0, fee 0, localFee 0");
    account
        .correct(text(account.transactions().get(2), "id"), "side", "withdrawal", "quantity", 1)
        .assertInvalid("side", "split");
    account
        .correct(text(account.transactions().get(1), "id"), "side", "sell")
        .assertInvalid("unitPrice");
    post("{side: 'split', quantity: -3}").assertProblem(409, "insufficient_balance", "split");
    assertThat(account.mismatches()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      {side: 'buy', quantity: 1} | unitPrice is required
      {side: 'buy', quantity: 1, unitPrice: 1, total: 1} | total cannot be given with unitPrice
      {side: 'withdrawal', quantity: 1, fee: 1} | fee is not allowed
      {side: 'withdrawal', quantity: -1} | quantity must be above 0
      {side: 'split', quantity: 0} | quantity of a split
      {side: 'buy', quantity: 1, total: 1, backdate: true} | reason is required
      {side: 'buy', quantity: 1, total: 1, reason: 'r'} | reason needs backdate
      """)
  void badInputNamesItsField(String fields, String detail) {
    post(fields).assertInvalid(detail);
    assertThat(account.transactions()).isEmpty();
  }

  @Test
  void aBackdatedPostLeavesTheLatestDateAsItWasForThoseThatFollow() {
    account.post("buy 1 X at 10", "date", "2024-03-01");
    assertFields(
        account
            .send("buy 1 X at 20", "date", "2024-01-01", "backdate", true, "reason", "late")
            .ok()
            .get("balance"),
        "date 2024-03-01, amount 2");
    account
        .send("buy 1 X at 1", "date", "2024-02-01")
        .assertProblem(409, "backdated", "2024-03-01");
    account
        .send("sell 2 X at 1", "date", "2024-02-01", "backdate", true, "reason", "late")
        .assertProblem(409, "insufficient_balance");
    account.post("sell 2 X at 30", "date", "2024-03-01");
    assertFields(account.balance("X"), "amount 0, realizedGain 30");
    assertFields(account.transactions().get(0), "reason late");

    String insert =
        "insert into dibs.transaction (account, token, side, quantity, unit_price, date, reason) values (?, 'X', 'buy', 1, 1, '2024-01-01', 'r')";
    assertThatThrownBy(() -> Shared.database().execute(insert, account.name()))
        .hasMessageContaining("reason is for a backdated post");
  }

  /**
   * Long enough to cross checkpoints. Each day is one batch, so any order of days has one outcome.
   */
  @Test
  void racingBackdatedBatchesEndAsIfPostedInOrder() {
    Random random = new Random(7);
    List<Integer> days = new ArrayList<>(IntStream.range(1, 25).boxed().toList());
    IntFunction<List<ObjectNode>> trades =
        day ->
            IntStream.range(0, 100)
                .mapToObj(
                    n ->
                        account.request(
                            "side",
                            day == 0 || n % 3 == 0 ? "buy" : n % 7 == 0 ? "withdrawal" : "sell",
                            "quantity",
                            day == 0 ? 1000 : 1 + n % 5,
                            "date",
                            LocalDate.of(2024, 1, 1).plusDays(day)))
                .map(
                    post ->
                        text(post, "side").equals("withdrawal")
                            ? post
                            : post.put("total", 17 + day))
                .toList();
    for (int day = 0; day < 25; day++) {
      batch(Shared.a(), trades.apply(day), obj("token", "ORDERED"));
    }
    batch(Shared.a(), trades.apply(0), obj("token", "RACED"));
    Collections.shuffle(days, random);
    Race.run(
        4,
        caller ->
            days.subList(6 * caller, 6 * caller + 6)
                .forEach(
                    day ->
                        batch(
                            Shared.instance(caller),
                            trades.apply(day),
                            obj("token", "RACED", "backdate", true, "reason", "merged"))));

    assertThat(account.snapshots("RACED"))
        .<JsonNode>map(day -> ((ObjectNode) day).put("token", "ORDERED"))
        .hasSize(25)
        .isEqualTo(account.snapshots("ORDERED"));
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aBatchGivesWhatItsPostsGiveOneByOne() {
    Random random = new Random(3);
    Account alone = Account.fresh();
    List<ObjectNode> accepted = new ArrayList<>();
    List<JsonNode> replies = new ArrayList<>();
    for (int n = 0; n < 150; n++) {
      String side =
          List.of("buy", "buy", "buy", "sell", "withdrawal", "split").get(random.nextInt(6));
      ObjectNode post =
          n % 10 == 9
              ? accepted.get(random.nextInt(accepted.size())).deepCopy()
              : alone.request(
                  "token",
                  "T" + random.nextInt(3),
                  "side",
                  side,
                  "quantity",
                  1 + random.nextInt(9),
                  "key",
                  "k" + n,
                  "date",
                  LocalDate.of(2024, 1, 1).plusDays(n / 7));
      if (n % 10 != 9 && side.matches("buy|sell")) {
        post.put("unitPrice", random.nextInt(100))
            .put("localUnitPrice", random.nextInt(100))
            .put("fee", "0.3");
      }
      Reply reply = Shared.a().send("post-transaction", post);
      if (reply.status() == 200) {
        accepted.add(post);
        replies.add(reply.json());
      }
    }
    List<JsonNode> batched =
        list(batch(Shared.a(), accepted, account.request()).get("transactions"));
    Function<JsonNode, String> essence =
        reply -> text(reply, "created") + ((ObjectNode) reply.get("balance")).without("account");
    assertThat(batched)
        .hasSizeGreaterThan(100)
        .map(essence)
        .isEqualTo(replies.stream().map(essence).toList());
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void gainsAndTransactionsCanBeAskedForAPeriod() {
    account.post("buy 10 X at 10", "date", "2023-01-01");
    account.post("sell 1 X at 50", "date", "2023-12-31");
    String first = account.post("sell 2 X at 15", "date", "2024-01-01", "fee", 1);
    String voided = account.post("sell 1 X at 99", "date", "2024-06-01");
    String last = account.post("sell 3 X at 8", "date", "2024-12-31");
    account.post("sell 1 X at 50", "date", "2025-01-01");
    account.post("buy 1 Y at 1", "date", "2022-05-01");
    account.correct(voided, "void", true).ok();

    ObjectNode year = account.request("from", "2024-01-01", "to", "2024-12-31", "limit", 1);
    assertThat(account.all("list-gains", "gains", year))
        .containsExactly(
            json(
                "{token: 'X', quantity: '5', proceeds: '53', cost: '50', gain: '3', localProceeds: null, localCost: null, localGain: null, currency: null, localCurrency: null}"));
    for (String token : new String[] {null, "X"}) {
      year.put("token", token);
      assertThat(
              TestQueue.ids(
                  account.all("list-transactions", "transactions", year.put("order", "oldest"))))
          .containsExactly(first, voided, last);
      assertThat(
              TestQueue.ids(
                  account.all("list-transactions", "transactions", year.put("order", "newest"))))
          .containsExactly(last, voided, first);
    }
    assertThat(
            texts(
                Shared.a().call("list-accounts", "prefix", account.name()).get("accounts"),
                "account"))
        .contains(account.name())
        .allMatch(name -> name.startsWith(account.name()));
  }

  @Test
  void verifyLedgerChecksTheCheckpoints() {
    Shared.database()
        .execute(
            "insert into dibs.transaction (account, token, side, quantity, unit_price, date) select ?, 'X', 'buy', 1, 1, '2024-01-01' from generate_series(1, 2001)",
            account.name());
    try (Sql session = Shared.database().begin()) {
      session.execute("set local session_replication_role = replica");
      session.execute(
          "update dibs.balance_checkpoint set cost = 1 where account = ? and last_place = 1000",
          account.name());
      session.execute(
          "update dibs.balance_checkpoint set date = '2024-01-09' where account = ? and last_place = 2000",
          account.name());
      session.commit();
    }
    assertThat(account.mismatches())
        .map(found -> text(found, "kind") + " " + text(found, "checkpoint"))
        .containsExactly("unexpected 2000", "different 1000");
    account.correct(account.transactions().get(0).get("id").asText(), "fee", 0).ok();
    assertThat(account.mismatches()).isEmpty();
  }

  private Reply post(String fields) {
    return Shared.a()
        .send("post-transaction", account.request("token", "X").setAll((ObjectNode) json(fields)));
  }

  private static JsonNode batch(Client server, List<ObjectNode> posts, ObjectNode fields) {
    return server.call(
        "post-transaction-batch",
        "transactions",
        posts.stream().map(post -> post.deepCopy().setAll(fields)).toList());
  }
}
