package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.database.Sql;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransfersIT {
  private final Account account = Account.fresh();

  @Test
  void aCorrectionOfThePurchaseReachesTheAccountThatItsTokensWentTo() {
    Account wallet = Account.fresh();
    String bought = account.post("buy 10 X at 100", "localUnitPrice", 90, "currency", "usd");
    ObjectNode request =
        obj("from", account.request("token", "X"), "to", wallet.request("token", "X"));
    JsonNode moved =
        Shared.a()
            .call(
                "post-transfer", request.put("quantity", 9).put("received", 8).put("memo", "cold"));
    assertFields(moved, "created true, cost 900, localCost 810");
    assertFields(moved.get("from"), "amount 1, cost 100, realizedGain 0");
    assertFields(moved.get("to"), "amount 8, cost 900, meanPrice 112.5, currency USD");
    wallet.post("sell 4 X at 300", "localUnitPrice", 1);

    account.correct(bought, "unitPrice", 200).ok();
    assertFields(account.balance("X"), "cost 200");
    assertFields(wallet.balance("X"), "cost 900, realizedGain 300");
    JsonNode in = wallet.transactions().get(0);
    assertFields(in, "side transfer_in, quantity 8, cost 1800, localCost 810, memo cold");
    assertThat(in.get("counterpart"))
        .isEqualTo(account.request("id", text(moved, "id"), "token", "X", "quantity", "9"));
    assertFields(account.transactions().get(1), "side transfer_out, quantity 9, cost 1800");
    assertThat(account.all("list-gains", "gains", account.request())).isEmpty();
    assertFields(
        wallet.all("list-gains", "gains", wallet.request()).get(0),
        "cost 900, gain 300, currency USD");
    assertThat(wallet.mismatches()).isEmpty();
  }

  @Test
  void theSidesAreCorrectedAndVoidedTogetherByEitherId() {
    account.post("buy 10 A at 10");
    String out = text(account.transfer("4 A to B").ok(), "id");
    String in = text(account.transactions().get(2), "id");

    assertFields(
        account.correct(in, "quantity", 5).ok().get("balance"), "token B, amount 5, cost 50");
    account.correct(out, "received", 20, "memo", "a merger").ok();
    account.correct(in, "quantity", 6).assertInvalid("quantity", "received");
    account.correct(out, "quantity", 6).ok();
    assertFields(account.balance("B"), "amount 20, cost 60");
    account.correct(out, "side", "withdrawal").assertInvalid("side");
    account.correct(out, "fee", 1).assertInvalid("fee");

    String sale = account.post("sell 1 B at 1");
    account.correct(out, "void", true).assertProblem(409, "insufficient_balance", "B");
    account.correct(sale, "side", "transfer_out").assertInvalid("side");
    account.correct(sale, "received", 1).assertInvalid("received");
    account.correct(sale, "void", true).ok();
    account.correct(in, "void", true).ok();
    assertFields(account.balance("A"), "amount 10, cost 100");
    assertThat(account.transactions().subList(1, 3))
        .allSatisfy(side -> assertFields(side, "voided true, correctionCount 4, memo a merger"));
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aKeyIsHeldByBothSidesAndARepeatMovesNothing() {
    account.post("buy 10 A at 10", "key", "bought");
    account.post("buy 10 C at 10");
    String id = text(account.transfer("10 A to B", "key", "k").ok(), "id");

    assertFields(
        account.transfer("10 A to B", "key", "k").ok(), "created false, cost 100, id " + id);
    account.transfer("9 A to B", "key", "k").assertProblem(409, "key_reused", "quantity");
    account
        .transfer("10 A to B", "key", "k", "received", 9)
        .assertProblem(409, "key_reused", "received");
    account.transfer("10 A to D", "key", "k").assertProblem(409, "key_reused", "another to");
    account.transfer("10 C to B", "key", "k").assertProblem(409, "key_reused", "another from");
    account.transfer("10 A to B", "key", "bought").assertProblem(409, "key_reused", "side");
    account.send("buy 10 B at 0", "key", "k").assertProblem(409, "key_reused", "side");
    account.correct(id, "void", true).ok();
    assertFields(account.transfer("10 A to B", "key", "k").ok(), "created false, voided true");
  }

  @Test
  void aRefusedTransferWritesNothing() {
    account.post("buy 1 A at 1", "date", "2024-01-01", "currency", "USD");
    account.post("buy 1 LATER at 1", "date", "2024-02-01");
    account.post("buy 1 LOCAL at 1", "localUnitPrice", 1);
    account.post("buy 1 YEN at 1", "currency", "JPY");

    account.transfer("2 A to B").assertProblem(409, "insufficient_balance", "transfer");
    account.transfer("1 NONE to LOCAL").assertProblem(409, "insufficient_balance");
    account.transfer("1 A to LATER", "date", "2024-01-15").assertProblem(409, "backdated", "LATER");
    account.transfer("1 A to YEN").assertProblem(409, "currency_mismatch", "USD", "JPY");
    account.transfer("1 A to LOCAL").assertInvalid("local prices");
    account.transfer("1 LOCAL to A").assertInvalid("local prices");
    account.transfer("1 A to A").assertInvalid("to must be another");
    account.transfer("1 A to yen").assertInvalid("token", "YEN");
    account.transfer("0 A to B").assertInvalid("quantity");
    account.transfer("1 A to B", "received", 0).assertInvalid("received");
    account.transfer("1 A to B", "date", "9999-01-01").assertInvalid("date");
    account.transfer("1 A to B", "backdate", true).assertInvalid("reason");
    account.send("transfer_in 1 A at 0").assertInvalid("side", "post-transfer");
    String insert =
        "insert into dibs.transaction (account, token, side, quantity) values (?, 'A', 'transfer_in', 1)";
    assertThatThrownBy(() -> Shared.database().execute(insert, account.name()))
        .hasMessageContaining("dibs.post_transfer");

    assertThat(account.transactions()).hasSize(4);
    assertFields(account.balance("LATER"), "currency null");
  }

  @Test
  void aBatchThatBackdatesAtBothEndsRepliesWithTheBalancesAfterIt() {
    account.post("buy 10 A at 10", "date", "2024-01-01");
    account.transfer("5 A to B", "date", "2024-03-01").ok();
    Object[] late = {"date", "2024-02-01", "backdate", true, "reason", "late"};
    List<ObjectNode> posts =
        List.of(
            account.trade("buy 1 B at 1"),
            account.trade("buy 10 A at 30", late),
            account.trade("buy 1 B at 1"),
            account.trade("buy 1 B at 5", late));
    assertThat(Shared.a().call("post-transaction-batch", "transactions", posts).get("transactions"))
        .map(posted -> text(posted.get("balance"), "cost"))
        .containsExactly("51", "300", "107", "107");
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aChangeReachesAThousandPositionsAndNoMore() {
    String first = account.post("buy 1 T0 at 1", "date", "2024-01-01");
    String chain =
        "select count(dibs.post_transfer(?, 'T' || n - 1, ?, 'T' || n, 1)) from generate_series(?::int, ?::int) n";
    Shared.database().execute(chain, account.name(), account.name(), 1, 999);
    Shared.database()
        .execute("select dibs.correct_transaction(?::bigint, 'r', p_unit_price => 7)", first);
    assertFields(account.balance("T999"), "amount 1, cost 7");

    Shared.database().execute(chain, account.name(), account.name(), 1000, 1000);
    account.correct(first, "unitPrice", 8).assertInvalid("id", "1000 positions");
    account.send("buy 1 T5 at 1", "currency", "USD").assertInvalid("currency", "1000 positions");
    assertFields(account.balance("T1000"), "cost 7");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      update dibs.transfer_side set cost = 1 where account = ?                  | A cost
      update dibs.transfer_side set cost = 1 where account = ? and token = 'B'  | A counterpart.cost
      delete from dibs.transfer_side where account = ? and token = 'B'          | A counterpart.transfer
      delete from dibs.transaction where account = ? and side = 'transfer_out'  | B counterpart.date
      update dibs.position set currency = 'JPY' where account = ? and token = 'B' | A counterpart.currency
      update dibs.balance set currency = 'JPY' where account = ?                | B currency
      update dibs.split_change set change = 1 where transaction_id in (select id from dibs.transaction where account = ?) | B quantity
      """)
  void verifyLedgerFindsSidesThatDisagree(String tampering, String expected) {
    account.post("buy 3 A at 10", "currency", "USD");
    account.transfer("1 A to B").ok();
    Shared.a()
        .call("post-transaction", account.request("token", "B", "side", "split", "ratio", "7:2"));
    assertThat(account.mismatches()).isEmpty();
    try (Sql superuser = Shared.database().begin()) {
      superuser.execute("set local session_replication_role = replica");
      superuser.execute(tampering, account.name());
      superuser.commit();
    }
    assertThat(account.mismatches())
        .flatMap(
            found ->
                found.findValuesAsText("field").stream()
                    .map(field -> text(found, "token") + " " + field)
                    .toList())
        .contains(expected);
  }
}
