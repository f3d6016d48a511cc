package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import java.util.List;
import org.junit.jupiter.api.Test;

class CorrectionsIT {
  private final Account account = Account.fresh();

  @Test
  void aCorrectionRecomputesTheSnapshotsFromItsDayOn() {
    account.post("buy 10 X at 10", "date", "2024-01-01");
    String id = account.post("buy 10 X at 300", "date", "2024-01-02");
    account.post("sell 10 X at 50", "date", "2024-01-03");

    JsonNode corrected = account.correct(id, "unitPrice", 30).ok();

    List<JsonNode> snapshots = account.snapshots("X");
    assertFields(snapshots.get(0), "date 2024-01-01, meanPrice 10");
    assertFields(snapshots.get(1), "date 2024-01-02, meanPrice 20");
    assertFields(snapshots.get(2), "date 2024-01-03, cost 200, realizedGain 300");
    assertThat(corrected.required("balance")).isEqualTo(snapshots.get(2));
  }

  @Test
  void theListShowsTheCorrectedValuesTheOriginalAndEachCorrection() {
    String id = account.post("buy 1 X at 2", "fee", 3, "date", "2024-01-01", "key", "k");
    account.correct(id, "quantity", 5, "reason", "it was five").ok();
    account.correct(id, "fee", 0, "reason", "no fee\nafter all").ok();

    JsonNode listed = account.transactions().get(0);
    assertFields(listed, "quantity 5, unitPrice 2, fee 0, date 2024-01-01, key k, voided false");
    assertFields(listed.required("original"), "side buy, quantity 1, unitPrice 2, fee 3");
    assertThat(texts(listed.required("corrections"), "reason"))
        .containsExactly("it was five", "no fee\nafter all");
    assertThat(texts(listed.required("corrections"), "fee")).containsExactly("3", "0");
  }

  @Test
  void aCorrectionIsRefusedIfTheAmountWouldDipBelowZeroWithinADay() {
    String id = account.post("buy 5 X at 1", "date", "2024-01-01");
    account.post("sell 5 X at 1", "date", "2024-01-01");
    account.post("buy 100 X at 1", "date", "2024-01-01");

    account.correct(id, "quantity", 4).assertProblem(409, "insufficient_balance", "2024-01-01");
    account.correct(id, "void", true).assertProblem(409, "insufficient_balance");
    account.correct(id, "side", "sell").assertProblem(409, "insufficient_balance");
    assertThat(account.amount("X")).isEqualTo("100");
    assertThat(account.transactions().get(0).required("corrections")).isEmpty();
  }

  @Test
  void aVoidedTransactionKeepsItsDateAndItsKey() {
    String id = account.post("buy 5 X at 1", "date", "2024-01-02", "key", "k");
    assertFields(
        account.correct(id, "void", true).ok().required("balance"),
        "date 2024-01-02, amount 0, meanPrice 0, cost 0");

    assertFields(account.send("buy 5 X at 1", "key", "k").ok(), "created false, voided true");
    account.send("buy 1 X at 1", "date", "2024-01-01").assertProblem(409, "backdated");
    assertFields(account.transactions().get(0), "voided true, quantity 5");
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void onlyVoidFalseRestoresAVoidedTransaction() {
    String id = account.post("buy 5 X at 1");
    account.correct(id, "void", true).ok();
    account.correct(id, "void", true).ok();

    account.correct(id, "quantity", 6).assertProblem(409, "wrong_state", "voided");
    assertFields(account.correct(id, "void", false).ok().required("balance"), "amount 5");
  }

  @Test
  void aKeyIsComparedWithTheCorrectedValues() {
    String id = account.post("buy 1 X at 1", "key", "k");
    account.correct(id, "quantity", 2).ok();

    assertThat(account.post("buy 2 X at 1", "key", "k")).isEqualTo(id);
    account.send("buy 1 X at 1", "key", "k").assertProblem(409, "key_reused");
  }

  @Test
  void badCorrectionsAreRefusedByName() {
    String id = account.post("buy 1 X at 1");

    account.correct(id).assertInvalid("void");
    account.correct(id, "void", false).assertInvalid("void");
    account.correct(id, "void", true, "quantity", 1).assertInvalid("void");
    account.correct(id, "quantity", 0).assertInvalid("quantity");
    account.correct(id, "fee", -1).assertInvalid("fee");
    account.correct(id, "localUnitPrice", 1).assertInvalid("localUnitPrice");
    account.correct(id, "localFee", 1).assertInvalid("localFee");
    account.correct(id, "date", "2024-01-01").assertInvalid("date");
    for (String reason : List.of("", " ", "a\0b", "r".repeat(1001))) {
      account.correct(id, "void", true, "reason", reason).assertInvalid("reason");
    }
    account.correct("999999999999", "void", true).assertProblem(404, "not_found");
    account.correct("made-up", "void", true).assertProblem(404, "not_found");
    assertThat(account.transactions().get(0).required("corrections")).isEmpty();
  }

  @Test
  void correctionsOnEitherSideOfACheckpointAgreeWithTheJournal() {
    Shared.database()
        .execute(
            """
            insert into dibs.transaction (account, token, side, quantity, unit_price, date)
            select ?, 'X', case when n % 3 = 0 then 'sell' else 'buy' end, 1, n,
              date '2024-01-01' + (n - 1) / 500
            from generate_series(1, 1998) n
            """,
            account.name());
    for (int place = 1999; place <= 2002; place++) {
      account.post("buy 1 X at 7", "date", "2024-01-04");
    }

    int fee = 0;
    for (int place : List.of(2001, 1000, 2001, 999, 1001, 2000, 2002)) {
      String id =
          Shared.database()
              .text(
                  "select id from dibs.transaction where account = ? and place = ?",
                  account.name(),
                  place);
      account.correct(id, "fee", ++fee).ok();
      assertThat(account.mismatches()).as("after correcting place %d", place).isEmpty();
    }
  }
}
