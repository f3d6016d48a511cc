package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BalanceValuesIT {
  private final Account account = Account.fresh();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          buy 1 X at 408; buy 2 X at 400; sell 3 X at 410       | amount 0, cost 0, realizedGain 22
          buy 10 X at 100; sell 10 X at 300; buy 10 X at 300    | meanPrice 300, realizedGain 2000
          buy 0.0000000049 X at 1; buy 0.0000000049 X at 1      | amount 0.0000000098
          buy 100 X at 10; buy 50 X at 2500; sell 50 X at 6000  | amount 100, cost 84000, realizedGain 258000
          buy 1 X at 1; buy 2 X at 0; sell 1 X at 5             | meanPrice 0.333333333333333333, cost 0.666666666666666667
          buy 1 X at 1; buy 2 X at 0; sell 3 X at 0             | meanPrice 0.333333333333333333, cost 0, realizedGain -1
          buy 1 X at 0.0000000000000000005; sell 1 X at 0       | meanPrice 0.000000000000000001, realizedGain -0.000000000000000001
          buy 1 X at 0.0000000000000000004; sell 1 X at 0       | meanPrice 0, realizedGain 0
          buy 1e-24 X at 1e-24; buy 2e-24 X at 7                | amount 0.000000000000000000000003, meanPrice 4.666666666666666667
          buy 9e23 X at 9e23; buy 9e23 X at 0                   | amount 1800000000000000000000000, cost 810000000000000000000000000000000000000000000000
          buy 1e23 X at 1; buy 2e23 X at 0; sell 1.5e23 X at 1  | cost 50000000000000000000000
          """)
  void postsLeaveTheRightBalance(String posts, String expected) {
    for (String post : posts.split("; ", -1)) {
      account.post(post);
    }
    assertFields(account.balance("X"), expected);
    assertThat(account.mismatches()).isEmpty();
  }

  @Test
  void aDaysPostsCountInTheirOrderAndShareOneSnapshot() {
    account.post("buy 10 X at 10", "date", "2024-03-01");
    account.post("sell 10 X at 20", "date", "2024-03-02");
    account.post("buy 10 X at 30", "date", "2024-03-02");

    List<JsonNode> snapshots = account.snapshots("X");
    assertThat(snapshots).hasSize(2);
    assertFields(snapshots.get(0), "date 2024-03-01, meanPrice 10, realizedGain 0");
    assertFields(snapshots.get(1), "date 2024-03-02, meanPrice 30, realizedGain 100");
  }

  @ParameterizedTest
  @CsvSource({
    "33.066915805160912602, 33.066915805160912602",
    "1.98e-6, 0.00000198",
    "5000000000000, 5000000000000",
    "1.500, 1.5",
    "999999999999999999999999.999999999999999999999999,"
        + " 999999999999999999999999.999999999999999999999999"
  })
  void quantitiesReadBackDigitForDigit(String sent, String expected) {
    account.post("buy " + sent + " AS-STRING at 1");
    account.post("buy 1 AS-NUMBER at 1", "quantity", raw(sent));

    assertThat(account.balance("AS-STRING").required("amount").textValue()).isEqualTo(expected);
    assertThat(account.amount("AS-NUMBER")).isEqualTo(expected);
    assertThat(account.transactions())
        .extracting(transaction -> text(transaction, "quantity"))
        .containsExactly(expected, expected);
  }

  @Test
  void feesRaiseTheCostAndLowerTheGainInBothCurrencies() {
    account.post("buy 4 X at 10", "fee", 2, "localUnitPrice", 100, "localFee", 40);
    JsonNode sale =
        account.send("sell 1 X at 20", "fee", 1, "localUnitPrice", 90, "localFee", 5).ok();

    assertFields(
        sale.required("balance"),
        "amount 3, meanPrice 10.5, cost 31.5, realizedGain 8.5,"
            + " localMeanPrice 110, localCost 330, localRealizedGain -25");
    assertThat(account.balance("X")).isEqualTo(sale.required("balance"));
  }

  @Test
  void withoutLocalPricesTheLocalFieldsAreNull() {
    account.post("buy 1 X at 1");
    assertFields(
        account.balance("X"), "localMeanPrice null, localCost null, localRealizedGain null");
  }
}
