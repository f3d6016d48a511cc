package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Currencies and memos. */
class CurrenciesIT {
  private final Account account = Account.fresh();

  @Test
  void theFirstPostThatGivesACurrencyFixesItForEveryDay() {
    account.post("buy 1 X at 1", "localUnitPrice", 4, "date", "2024-01-01");
    assertFields(account.balance("X"), "currency null, localCurrency null");
    assertFields(
        account
            .send("buy 1 X at 1", "localUnitPrice", 4, "currency", "usd", "localCurrency", "zł")
            .ok()
            .get("balance"),
        "currency USD, localCurrency ZŁ");
    account.post("buy 1 X at 1", "localUnitPrice", 4, "currency", "Usd", "localCurrency", "Zł");
    account.post("buy 1 X at 1", "localUnitPrice", 4);

    account
        .send("buy 1 X at 1", "localUnitPrice", 4, "currency", "JPY")
        .assertProblem(409, "currency_mismatch", "JPY", "USD");
    account
        .send("buy 1 X at 1", "localUnitPrice", 4, "localCurrency", "JPY")
        .assertProblem(409, "currency_mismatch", "localCurrency");
    assertThat(account.snapshots("X"))
        .hasSize(2)
        .allSatisfy(day -> assertFields(day, "currency USD"));
    assertThat(account.transactions())
        .hasSize(4)
        .allSatisfy(listed -> assertFields(listed, "currency USD"));
    assertFields(
        Shared.a().call("get-balance", account.request("token", "X", "date", "2000-01-01")),
        "amount 0, currency USD");
    account.send("buy 1 Y at 1", "localCurrency", "EUR").assertInvalid("localCurrency");
    account.send("buy 1 Y at 1", "currency", "").assertInvalid("currency");
  }

  @Test
  void twoCurrenciesInOneBatchOrOneInsertAreRefused() {
    List<JsonNode> posts =
        List.of(
            account.trade("buy 1 X at 1", "date", "2024-01-01"),
            account.trade("buy 1 X at 1", "date", "2024-01-02", "currency", "usd"),
            account.trade("buy 1 X at 1", "currency", "JPY"));
    Shared.a()
        .send("post-transaction-batch", obj("transactions", posts))
        .assertProblem(409, "currency_mismatch", "transactions[2].currency");
    String insert =
        "insert into dibs.transaction (account, token, side, quantity, unit_price, currency)"
            + " select ?, 'X', 'buy', 1, 1, unnest(array['USD', 'JPY'])";
    assertThatThrownBy(() -> Shared.database().execute(insert, account.name()))
        .hasMessageContaining("currency_mismatch");

    Shared.a().call("post-transaction-batch", "transactions", posts.subList(0, 2));
    assertThat(account.snapshots("X"))
        .hasSize(2)
        .allSatisfy(day -> assertFields(day, "currency USD"));
  }

  @Test
  void aRepeatFixesNoCurrencyAndIsRefusedWithAnother() {
    account.post("buy 1 X at 1", "key", "k");
    assertFields(
        account.send("buy 1 X at 1", "key", "k", "currency", "JPY").ok().get("balance"),
        "currency null");
    account.post("buy 1 X at 1", "currency", "USD");
    assertFields(account.send("buy 1 X at 1", "key", "k", "currency", "usd").ok(), "created false");
    account
        .send("buy 1 X at 1", "key", "k", "currency", "JPY")
        .assertProblem(409, "key_reused", "currency");
  }

  @Test
  void aCorrectionMendsAWrongCurrencyEvenOfAVoidedTransaction() {
    String id = account.post("buy 1 X at 1", "currency", "JPY");
    account.correct(id, "void", true).ok();
    assertFields(
        account.correct(id, "currency", "usd").ok().get("balance"), "amount 0, currency USD");
    account.post("buy 1 X at 1", "currency", "USD");

    JsonNode listed = account.transactions().get(0);
    assertFields(listed, "currency USD, voided true");
    assertFields(listed.get("original"), "currency JPY");
    assertFields(listed.at("/corrections/1"), "currency USD");
  }

  @Test
  void linkedPositionsShareTheirCurrencyAndOnlyTheirTransferRenamesIt() {
    String bought = account.post("buy 3 A at 1");
    String moved = text(account.transfer("2 A to B").ok(), "id");
    account.transfer("1 B to C").ok();
    account.post("buy 1 C at 1", "currency", "USD");
    assertFields(account.balance("A"), "currency USD");

    account.correct(bought, "currency", "EUR").assertProblem(409, "currency_mismatch", "transfers");
    account.correct(moved, "currency", "EUR").ok();
    assertFields(account.balance("C"), "currency EUR");
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aVoidedTransferIsNotRestoredBetweenTwoCurrencies() {
    account.post("buy 3 A at 1");
    String moved = text(account.transfer("2 A to B").ok(), "id");
    account.correct(moved, "void", true).ok();
    account.post("buy 1 A at 1", "currency", "USD");
    account.post("buy 1 B at 1", "currency", "JPY");
    account.correct(moved, "void", false).assertProblem(409, "currency_mismatch");
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aMemoIsKeptAsWrittenAndCanBeChangedOrRemoved() {
    String longest = "𝄞\n".repeat(500);
    String id = account.post("buy 1 X at 1", "memo", longest);
    account.send("buy 1 X at 1", "memo", longest + "!").assertInvalid("memo", "1000");
    account.send("buy 1 X at 1", "memo", "a\0b").assertInvalid("memo");
    Shared.a()
        .call(
            "post-transaction-batch",
            "transactions",
            List.of(account.trade("buy 1 X at 1", "memo", "{\"b\"}")));
    account.correct(id, "fee", 1).ok();
    assertThat(account.transactions())
        .map(listed -> text(listed, "memo"))
        .containsExactly(longest, "{\"b\"}");

    account.correct(id, "memo", "").ok();
    JsonNode listed = account.transactions().get(0);
    assertThat(listed.has("memo")).isFalse();
    assertThat(text(listed.get("original"), "memo")).isEqualTo(longest);
  }
}
