package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.database.Sql;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifyLedgerIT {
  private final Account account = Account.fresh();
  private String firstId = "";

  @BeforeEach
  void postThreeDays() {
    firstId = account.post("buy 3 X at 1", "fee", 1, "localUnitPrice", 2, "date", "2024-01-01");
    account.post("sell 1 X at 5", "localUnitPrice", 2, "date", "2024-01-03");
    account.post("buy 1 X at 1", "localUnitPrice", 2, "date", "2024-01-05");
    account.post("buy 1 Y at 1");
  }

  @Test
  void anHonestLedgerHasNoMismatches() {
    assertFields(verify(), "checked 4, mismatches [], cursor null");
    assertFields(verify("token", "X"), "checked 3, mismatches [], cursor null");
    assertFields(verify("token", "NEVER"), "checked 0, mismatches [], cursor null");
  }

  @ParameterizedTest
  @CsvSource({
    "amount = 3, amount",
    "amount = 'NaN'::numeric, amount",
    "cost = cost + 1e-48, cost",
    "mean_price = 1.33, meanPrice",
    "realized_gain = 0, realizedGain",
    "local_cost = null, localCost",
    "local_mean_price = 9, localMeanPrice",
    "local_realized_gain = 9, localRealizedGain"
  })
  void aChangedValueIsFoundAndACorrectionMendsIt(String change, String field) {
    tamper("update dibs.balance set " + change + " where account = ? and date = '2024-01-03'");

    assertThat(account.mismatches())
        .singleElement()
        .satisfies(
            mismatch -> {
              assertFields(mismatch, "token X, date 2024-01-03, kind different");
              assertThat(mismatch.required("fields")).hasSize(1);
              assertFields(mismatch.at("/fields/0"), "field " + field);
            });
    account.correct(firstId, "fee", 1).ok();
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void missingAndUnexpectedSnapshotsAreFound() {
    tamper("delete from dibs.balance where account = ? and (token = 'Y' or date = '2024-01-05')");
    tamper("update dibs.balance set date = '2024-01-02' where account = ? and date = '2024-01-01'");

    assertThat(account.mismatches())
        .extracting(found -> text(found, "token") + " " + text(found, "kind"))
        .containsExactly("X missing", "X unexpected", "X missing", "Y missing");
  }

  @Test
  void aChangedJournalIsFound() {
    tamper("update dibs.transaction set side = 'sell' where account = ? and token = 'X'");
    assertThat(account.mismatches()).hasSize(3);
  }

  @Test
  void withNoAccountEveryAccountIsChecked() {
    String token = Shared.name("token");
    account.post("buy 1 " + token + " at 1");
    Account.fresh().post("buy 1 " + token + " at 1");
    assertFields(Shared.a().call("verify-ledger", "token", token), "checked 2, cursor null");
  }

  @Test
  void aLongDayTakesSeveralCallsAndSurvivesChangesBetweenThem() {
    Shared.database()
        .execute(
            "insert into dibs.transaction (account, token, side, quantity, unit_price, date)"
                + " select ?, 'LONG', 'buy', 1, n, '2024-01-01' from generate_series(1, 10500) n",
            account.name());
    JsonNode first = verify();
    assertFields(first, "checked 0, mismatches []");
    String cursor = text(first, "cursor");

    account.post("sell 7 LONG at 1", "date", "2024-01-01");
    assertFields(verify("cursor", cursor), "checked 5, mismatches [], cursor null");

    JsonNode oldest = Shared.a().call("list-transactions", account.request("token", "LONG"));
    account.correct(text(oldest.at("/transactions/0"), "id"), "quantity", 2).ok();
    assertThat(account.all("verify-ledger", "mismatches", account.request("cursor", cursor)))
        .isEmpty();

    tamper("update dibs.balance set amount = 1 where account = ? and token = 'LONG'");
    assertThat(account.mismatches()).hasSize(1);
  }

  @Test
  void manyMismatchesComeInPagesWithNoneLostOrRepeated() {
    Shared.database()
        .execute(
            "insert into dibs.transaction (account, token, side, quantity, unit_price, date)"
                + " select ?, 'DAYS', 'buy', 1, 1, date '2010-01-01' + n from generate_series(1, 1500) n",
            account.name());
    tamper("update dibs.balance set cost = 0 where account = ? and token = 'DAYS'");
    tamper("delete from dibs.balance where account = ? and token = 'DAYS' and amount % 2 = 0");

    assertThat(verify().required("mismatches").size()).isBetween(1, 1000);
    List<String> dates = account.mismatches().stream().map(found -> text(found, "date")).toList();
    assertThat(dates).hasSize(1500).doesNotHaveDuplicates();
  }

  private JsonNode verify(Object... request) {
    return Shared.a().call("verify-ledger", account.request(request));
  }

  private void tamper(String statement) {
    try (Sql superuser = Shared.database().begin()) {
      superuser.execute("set local session_replication_role = replica");
      superuser.execute(statement, account.name());
      superuser.commit();
    }
  }
}
