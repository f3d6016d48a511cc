package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Shared;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerReadsIT {
  private final Account account = Account.fresh();

  @BeforeEach
  void postThreeTokens() {
    account.post("buy 1 B at 1", "date", "2024-01-10");
    account.post("buy 2 B at 1", "date", "2024-01-20");
    account.post("buy 4 B at 1", "date", "2024-01-30");
    account.post("buy 8 A at 1", "date", "2024-01-20", "localUnitPrice", 3);
    account.post("buy 16 C at 1", "date", "2024-01-05");
    account.post("sell 16 C at 1", "date", "2024-01-20");
  }

  @Test
  void aBalanceIsAsOfTheEndOfADay() {
    assertFields(balanceOn("B", "2024-01-19"), "amount 1, date 2024-01-10");
    assertFields(balanceOn("B", "2024-01-20"), "amount 3, date 2024-01-20");
    assertFields(balanceOn("B", "9999-12-31"), "amount 7, date 2024-01-30");
  }

  @Test
  void beforeTheFirstTransactionAllIsZero() {
    assertFields(
        balanceOn("B", "2024-01-09"),
        "token B, date 2024-01-09, amount 0, meanPrice 0, cost 0, realizedGain 0, localCost null");
    assertFields(
        balanceOn("A", "2024-01-09"), "localMeanPrice 0, localCost 0, localRealizedGain 0");
    assertFields(account.balance("NEVER"), "token NEVER, date null, amount 0, localCost null");
  }

  @Test
  void oldDatesKeepTheirDay() {
    for (String date : List.of("0001-01-01", "1582-10-10")) {
      account.post("buy 1 OLD at 1", "date", date);
      assertFields(balanceOn("OLD", date), "date " + date);
    }
    assertThat(listed("list-transactions", "transactions", "date", "token", "OLD"))
        .containsExactly("0001-01-01", "1582-10-10");
  }

  @Test
  void balancesAreListedByToken() {
    assertThat(listed("list-balances", "balances", "amount")).containsExactly("8", "7", "0");
    assertThat(listed("list-balances", "balances", "amount", "date", "2024-01-19"))
        .containsExactly("1", "16");
  }

  @Test
  void snapshotsAreListedBetweenTwoDaysInclusive() {
    assertThat(listed("list-snapshots", "balances", "amount", "token", "B"))
        .containsExactly("1", "3", "7");
    assertThat(listed("list-snapshots", "balances", "amount", "token", "B", "from", "2024-01-20"))
        .containsExactly("3", "7");
    assertThat(listed("list-snapshots", "balances", "amount", "token", "B", "to", "2024-01-20"))
        .containsExactly("1", "3");
    Shared.a()
        .send("list-snapshots", "token", "B", "from", "2024-01-02", "to", "2024-01-01")
        .assertInvalid("from");
  }

  @Test
  void transactionsAreListedByDateAndThenInTheOrderPosted() {
    assertThat(listed("list-transactions", "transactions", "token"))
        .containsExactly("C", "B", "B", "A", "C", "B");
    assertThat(listed("list-transactions", "transactions", "quantity", "token", "B"))
        .containsExactly("1", "2", "4");
    assertFields(
        account.transactions().get(3),
        "side buy, quantity 8, localUnitPrice 3, localFee 0, key null, voided false, corrections []");
  }

  @Test
  void heavilyCorrectedTransactionsComeInPagesThatStaySmall() {
    for (int i = 0; i < 3; i++) {
      account.post("buy 1 D at 1");
    }
    Shared.database()
        .execute(
            """
            insert into dibs.correction (transaction_id, reason, fee)
            select t.id, repeat(chr(1), 1000), n from dibs.transaction t, generate_series(1, 150) n
            where t.account = ? order by t.id, n
            """,
            account.name());

    String firstPage = Shared.a().send("list-transactions", account.request()).body();
    assertThat(firstPage.length()).isBetween(1 << 20, 5 << 20);
    assertThat(account.transactions())
        .hasSize(9)
        .allSatisfy(
            listed -> {
              assertFields(listed, "fee 150, correctionCount 150");
              assertThat(listed.required("corrections")).hasSize(100);
              assertFields(listed.at("/corrections/99"), "fee 150");
            });
  }

  @Test
  void accountsAreListedOnceEachInOrder() {
    Account.fresh().post("buy 1 X at 1");
    List<JsonNode> accounts = account.all("list-accounts", "accounts", obj("limit", 7));

    assertThat(accounts).contains(obj("account", account.name(), "tokens", 3));
    assertThat(accounts.stream().map(listed -> text(listed, "account")).toList())
        .isEqualTo(
            Shared.database().column("select distinct account from dibs.position order by 1"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "list-accounts",
        "list-balances",
        "list-snapshots",
        "list-transactions",
        "verify-ledger"
      })
  void aMadeUpCursorIsRefused(String function) {
    for (String cursor : List.of("made up", "AAAA", "MTIz")) {
      ObjectNode request = function.equals("list-snapshots") ? obj("token", "B") : obj();
      Shared.a().send(function, request.put("cursor", cursor)).assertInvalid("cursor");
    }
  }

  private JsonNode balanceOn(String token, String date) {
    return Shared.b().call("get-balance", account.request("token", token, "date", date));
  }

  /** One field of each item, which must be the same in one page as in pages of one item. */
  private List<String> listed(String function, String items, String field, Object... request) {
    List<JsonNode> whole = account.all(function, items, account.request(request));
    assertThat(account.all(function, items, account.request(request).put("limit", 1)))
        .isEqualTo(whole);
    return whole.stream().map(item -> text(item, field)).toList();
  }
}
