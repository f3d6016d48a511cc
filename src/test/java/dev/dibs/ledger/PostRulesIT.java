package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostRulesIT {
  private final Account account = Account.fresh();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          quantity       | "12,50"
          quantity       | -1
          quantity       | 0
          quantity       | "NaN"
          quantity       | "Infinity"
          quantity       | 1e999999999
          quantity       | "1e-999999999"
          quantity       | 1e24
          quantity       | "0.0000000000000000000000001"
          quantity       | true
          quantity       | null
          unitPrice      | -0.01
          unitPrice      | ""
          localUnitPrice | -1
          fee            | -1
          localFee       | -1
          localFee       | 1
          date           | "2026-02-30"
          date           | "0000-01-01"
          date           | "2024-01-01T00:00:00Z"
          date           | "9999-01-01"
          side           | "hold"
          token          | ""
          token          | "a\\u0000b"
          key            | "a\\nb"
          """)
  void badInputIsRefusedByName(String field, String value) {
    account.send("buy 1 X at 1", field, raw(value)).assertInvalid(field);
    batch(account.trade("buy 1 Y at 1"), account.trade("buy 1 X at 1", field, raw(value)))
        .assertInvalid("transactions[1]." + field);
    assertThat(account.transactions()).isEmpty();
  }

  @Test
  void theAccountDefaultsAndTheSideTakesAnyCase() {
    String token = Shared.name("token");
    JsonNode posted =
        Shared.a()
            .call("post-transaction", "token", token, "side", "BUY", "quantity", 2, "unitPrice", 1);

    assertFields(posted.required("balance"), "account default, amount 2");
    assertFields(Shared.b().call("get-balance", "token", token), "account default, amount 2");
  }

  @Test
  void aDateBeforeTheLatestIsBackdated() {
    account.post("buy 1 X at 1", "date", "2024-03-02");
    account
        .send("buy 1 X at 1", "date", "2024-03-01")
        .assertProblem(409, "backdated", "2024-03-02");
    account.post("buy 1 Y at 1", "date", "2024-03-01");
    assertThat(account.amount("X")).isEqualTo("1");
  }

  @Test
  void theDateDefaultsToTheLaterOfTodayAndTheLatest() {
    LocalDate today = today();
    account.post("buy 1 X at 1", "date", "2024-03-02");
    account.post("buy 1 X at 1");
    assertThat(LocalDate.parse(text(account.balance("X"), "date"))).isBetween(today, today());

    account.post("buy 1 X at 1", "date", today.plusDays(1));
    account.post("buy 1 X at 1");
    assertFields(account.balance("X"), "amount 4, date " + today.plusDays(1));
  }

  @Test
  void aDateTwoDaysAheadIsRefused() {
    LocalDate today = today();
    Reply reply = account.send("buy 1 X at 1", "date", today.plusDays(2));
    if (today.equals(today())) {
      reply.assertInvalid("date", "one day ahead");
    }
  }

  @Test
  void aSaleOfMoreThanIsHeldLeavesNothingBehind() {
    account.send("sell 1 x at 1").assertProblem(409, "insufficient_balance");
    account.post("buy 1 X at 1");
    account
        .send("sell 1.000000000000000000000001 X at 1")
        .assertProblem(409, "insufficient_balance", "quantity");
    assertThat(account.transactions()).hasSize(1);
  }

  @Test
  void theFirstTransactionDecidesOnLocalPrices() {
    account.post("buy 1 WITH at 1", "localUnitPrice", 2, "date", "2024-01-01");
    account.post("buy 1 WITHOUT at 1");
    account.send("buy 1 WITH at 1").assertInvalid("localUnitPrice is required");
    account.send("buy 1 WITHOUT at 1", "localUnitPrice", 2).assertInvalid("localUnitPrice");
  }

  @ParameterizedTest
  @CsvSource({"BTC, btc", "stETH, STETH", "Éther, éTHER", "ЗОЛОТО, золото"})
  void anotherSpellingOfAHeldTokenIsRefused(String held, String other) {
    account.post("buy 1 " + held + " at 1");
    account.send("buy 1 " + other + " at 1").assertInvalid("token", held);
    for (String read : List.of("get-balance", "list-snapshots", "list-transactions")) {
      Shared.a().send(read, account.request("token", other)).assertInvalid("token", held);
    }
    Account.fresh().post("buy 1 " + other + " at 1");
  }

  @Test
  void theLongestNamesFit() {
    // Four bytes each and not compressible, so that the index entries are as long as can be.
    StringBuilder name = new StringBuilder();
    for (int i = 0; i < 200; i++) {
      name.appendCodePoint(0x20000 + i * 199);
    }
    Account longest = new Account(Shared.a(), name.toString());
    longest.post("buy 1 " + name + " at 1", "key", name);
    assertThat(longest.amount(name.toString())).isEqualTo("1");
  }

  @Test
  void aRepeatedKeyReturnsTheFirstIdEvenAfterLaterDates() {
    String id = account.post("buy 2 X at 1.5", "key", "k", "date", "2024-01-01");
    account.post("sell 2 X at 3", "date", "2024-02-01");

    JsonNode repeat = account.send("buy 2.0 X at 1.50", "key", "k", "date", "2024-01-01").ok();
    assertFields(repeat, "created false, voided false, id " + id);
    assertFields(repeat.required("balance"), "amount 0, date 2024-02-01");
    assertThat(account.post("buy 2 X at 1.5", "key", "k")).isEqualTo(id);
    assertThat(account.post("buy 2 Y at 1.5", "key", "k")).isNotEqualTo(id);
  }

  @Test
  void aRepeatedSaleIsNotRefusedForTheBalanceItLeft() {
    account.post("buy 1 X at 1");
    String id = account.post("sell 1 X at 1", "key", "k");
    assertThat(account.post("sell 1 X at 1", "key", "k")).isEqualTo(id);
  }

  @ParameterizedTest
  @CsvSource({
    "side, sell",
    "quantity, 3",
    "unitPrice, 3",
    "localUnitPrice, 3",
    "fee, 3",
    "localFee, 3",
    "date, 2024-01-02"
  })
  void aKeyWithAnotherValueIsReused(String field, String value) {
    ObjectNode post =
        account.trade("buy 2 X at 2", "localUnitPrice", 2, "key", "k", "date", "2024-01-01");
    Shared.a().call("post-transaction", post);
    Shared.a()
        .send("post-transaction", post.put(field, value))
        .assertProblem(409, "key_reused", field);
  }

  @Test
  void aBatchAppliesInOrderAndRepliesWithEachBalance() {
    JsonNode replies =
        batch(
                account.trade("buy 2 Z at 10", "key", "k"),
                account.trade("buy 5 A at 1"),
                account.trade("sell 2 Z at 15"),
                account.trade("buy 2 Z at 10", "key", "k"))
            .ok()
            .required("transactions");

    assertThat(list(replies))
        .extracting(
            reply -> text(reply, "created") + " " + text(reply.required("balance"), "amount"))
        .containsExactly("true 2", "true 5", "true 0", "false 0");
    assertThat(text(replies.required(3), "id")).isEqualTo(text(replies.required(0), "id"));
  }

  @Test
  void aRefusedBatchNamesItsItemAndWritesNothing() {
    ObjectNode buy = account.trade("buy 1 X at 1", "key", "k");
    batch(buy, buy, account.trade("sell 2 X at 1"))
        .assertProblem(409, "insufficient_balance", "transactions[2].quantity");
    batch(buy, account.trade("buy 1 X at 1", "date", "2020-01-01"))
        .assertProblem(409, "backdated", "transactions[1].date");
    batch(buy, account.trade("buy 2 X at 1", "key", "k"))
        .assertProblem(409, "key_reused", "transactions[1].key");
    batch(account.trade("buy 1 x at 1"), buy).assertInvalid("transactions[1].token");
    assertThat(account.transactions()).isEmpty();
  }

  @Test
  void aBatchTakesAThousandItems() {
    JsonNode post = account.trade("buy 1 X at 1");
    Shared.a()
        .send("post-transaction-batch", "transactions", arrayOf(1001, i -> post))
        .assertInvalid("transactions");
    Shared.a().call("post-transaction-batch", "transactions", arrayOf(1000, i -> post));
    assertThat(account.amount("X")).isEqualTo("1000");
  }

  private static Reply batch(Object... posts) {
    return Shared.a().send("post-transaction-batch", obj("transactions", arr(posts)));
  }

  private static LocalDate today() {
    return LocalDate.parse(Shared.database().text("select (now() at time zone 'UTC')::date"));
  }
}
