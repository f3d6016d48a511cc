package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SplitsIT {
  private static final Object[] LATE = {"date", "2024-02-01", "backdate", true, "reason", "late"};

  private final Account account = Account.fresh();
  private final String bought = account.post("buy 3 X at 10", "date", "2024-01-01");

  @Test
  void aSplitByQuantityRefusesAnotherAmountBeforeItUntilItHasItsRatio() {
    String split = text(split("quantity", 27).ok(), "id");
    account
        .send("buy 3 X at 10", LATE)
        .assertProblem(409, "wrong_state", "transaction " + split, "ratio");
    account
        .correct(bought, "quantity", 6)
        .assertProblem(409, "wrong_state", "transaction " + split);
    account.correct(bought, "unitPrice", 20).ok();
    batch(account.trade("buy 3 X at 10", LATE), account.trade("sell 3 X at 10", LATE)).ok();
    assertThat(account.amount("X")).isEqualTo("30");

    account.correct(split, "ratio", "10:1").ok();
    assertFields(account.send("buy 3 X at 10", LATE).ok().get("balance"), "amount 60");
    JsonNode listed = account.transactions().get(4);
    assertFields(listed, "ratio 10:1, quantity 54");
    assertFields(listed.get("original"), "quantity 27");
    assertFields(listed.at("/corrections/0"), "ratio 10:1, quantity 54");
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aSplitByQuantityIsGuardedInItsOwnBatchAndAgainstTransfers() {
    batch(splitRequest("quantity", 27), account.trade("buy 3 X at 10", LATE))
        .assertProblem(409, "wrong_state", "transactions[1].date");
    split("quantity", 27).ok();
    account.post("buy 1 Y at 1", "date", "2024-01-01");
    account.transfer("1 Y to X", LATE).assertProblem(409, "wrong_state");
    account.transfer("1 X to Y", LATE).assertProblem(409, "wrong_state");
  }

  @Test
  void aRatioRoundsTheAmountToTwentyFourPlacesOnEveryWayIn() {
    assertFields(
        split("ratio", "2:9").ok().get("balance"), "amount 0.666666666666666666666667, cost 30");
    assertFields(
        batch(splitRequest("ratio", "1.5:1")).ok().at("/transactions/0/balance"),
        "amount 1.000000000000000000000001");
    Shared.database()
        .execute(
            "insert into dibs.transaction (account, token, side, ratio) values (?, 'X', 'split', '1:4')",
            account.name());
    assertThat(account.amount("X")).isEqualTo("0.25");
    assertFields(account.transactions().get(3), "quantity -0.750000000000000000000001");
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aRepeatComparesTheRatiosValue() {
    split("ratio", "10:1", "key", "k").ok();
    account.correct(bought, "quantity", 6).ok();
    assertFields(split("ratio", "20:2", "key", "k").ok(), "created false");
    split("ratio", "1:10", "key", "k").assertProblem(409, "key_reused", "ratio");
    assertThat(account.amount("X")).isEqualTo("60");
  }

  @Test
  void aRatioNeedsASplitWithAnAmountThatFits() {
    split("ratio", "2:1", "quantity", 3).assertInvalid("ratio", "quantity");
    split().assertInvalid("quantity", "ratio");
    account.send("buy 1 X at 1", "ratio", "2:1").assertInvalid("ratio");
    account.correct(bought, "ratio", "2:1").assertInvalid("ratio", "split");
    split("ratio", "9".repeat(24) + ":1").assertInvalid("ratio", "24 digits");
    account.post("sell 3 X at 1", "date", "2024-01-01");
    split("ratio", "2:1").assertProblem(409, "insufficient_balance", "ratio 2:1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "10", "10/1", "0:1", "1:0", "2:2.0", "-2:1", "1e1:1", "2:1:1", "2:1\n", "٢:1"})
  void aMalformedRatioIsRefusedOverHttpAndInSql(String ratio) {
    split("ratio", ratio).assertInvalid("ratio");
    String post = "select dibs.post_transaction(?, 'X', 'split', p_ratio => ?)";
    assertThatThrownBy(() -> Shared.database().execute(post, account.name(), ratio))
        .hasMessageContaining("invalid_request: ratio must");
  }

  private ObjectNode splitRequest(Object... fields) {
    return account
        .request("token", "X", "side", "split", "date", "2024-06-01")
        .setAll(Trees.obj(fields));
  }

  private Reply split(Object... fields) {
    return Shared.a().send("post-transaction", splitRequest(fields));
  }

  private static Reply batch(ObjectNode... posts) {
    return Shared.a().send("post-transaction-batch", Trees.obj("transactions", List.of(posts)));
  }
}
