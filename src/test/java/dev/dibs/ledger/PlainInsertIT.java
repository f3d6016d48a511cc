package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.testing.Shared;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlainInsertIT {
  private static final String INSERT =
      "insert into dibs.transaction (account, token, side, quantity, unit_price, date, key) values ";

  private final Account account = Account.fresh();
  private final TestDatabase database = Shared.database();

  @Test
  void theSameTransactionReadsItsNewBalanceAndARollbackLeavesNothing() {
    try (Sql caller = database.begin()) {
      caller.execute(
          "insert into dibs.transaction (account, token, side, quantity, unit_price,"
              + " local_unit_price) values (?, 'X', 'buy', 1, 10, 1), (?, 'X', 'Buy', 3, 20, 2)",
          account.name(),
          account.name());

      assertThat(
              caller.rows(
                  "select amount, mean_price, local_mean_price from dibs.balance"
                      + " where account = ? and token = 'X' order by date desc limit 1",
                  account.name()))
          .containsExactly(List.of("4", "17.5", "1.75"));
    }
    assertThat(account.transactions()).isEmpty();
    assertThat(account.amount("X")).isEqualTo("0");
  }

  @Test
  void theRowsOfOneInsertCountInOrder() {
    insert(
        """
        (@, 'X', 'buy', 10, 10, '2024-01-01', null), (@, 'Y', 'buy', 1, 1, '2024-01-05', null),
        (@, 'X', 'sell', 10, 20, '2024-01-02', null), (@, 'X', 'buy', 10, 30, '2024-01-02', null),
        (@, 'Y', 'buy', 1, 3, (now() at time zone 'UTC')::date + 1, null),
        (@, 'Y', 'buy', 2, 4, null, null)
        """);

    assertThat(account.snapshots("X")).hasSize(2);
    assertFields(account.balance("X"), "amount 10, meanPrice 30, realizedGain 100");
    assertThat(account.snapshots("Y")).hasSize(2);
    assertFields(account.balance("Y"), "amount 4, meanPrice 3");
    assertThat(account.mismatches()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"on conflict do nothing", "on conflict (account, token, key) do nothing"})
  void aRowThatOnConflictSkipsMovesNothing(String clause) {
    insert("(@, 'X', 'buy', 1, 1, '2024-01-01', 'a'), (@, 'X', 'sell', 1, 1, '2024-01-02', 'b')");
    insert(
        """
        (@, 'X', 'buy', 1, 1, '2024-01-01', 'a'), (@, 'X', 'sell', 1, 1, '2024-01-02', 'b'),
        (@, 'X', 'buy', 5, 1, '2024-01-02', 'c'), (@, 'X', 'buy', 5, 1, '2024-06-01', 'c')
        """
            + clause);

    assertFields(account.balance("X"), "amount 5, date 2024-01-02");
    assertThat(account.transactions()).hasSize(3);
    assertThat(account.mismatches()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'X', 'buy', 'NaN', 1, null, null                       | invalid_request: quantity
          'X', 'buy', 1, 'NaN', null, null                       | invalid_request: unit_price
          'X', 'buy', 'Infinity', 1, null, null                  | invalid_request: quantity
          'X', 'buy', 1.0000000000000000000000001, 1, null, null | invalid_request: quantity
          'X', 'buy', 1, 1e24, null, null                        | invalid_request: unit_price
          'X', 'buy', 0, 1, null, null                           | invalid_request: quantity
          'X', 'buy', 1, null, null, null                        | invalid_request: unit_price
          'X', 'hold', 1, 1, null, null                          | invalid_request: side
          'X', 'buy', 1, 1, 'infinity', null                     | invalid_request: date
          'N', 'buy', 1, 1, '-infinity', null                    | invalid_request: date
          'X', 'buy', 1, 1, null, ''                             | invalid_request: key
          null, 'buy', 1, 1, null, null                          | invalid_request: token
          'x', 'buy', 1, 1, null, null                           | differs only in letter case from "X"
          'X', 'buy', 1, 1, '2024-01-01', null                   | backdated: date
          'X', 'sell', 3, 1, null, null                          | insufficient_balance: quantity
          'X', 'buy', 1, 1, null, 'k'                            | duplicate key
          """)
  void anInsertObeysEveryRule(String values, String message) {
    account.post("buy 1 X at 1", "date", "2024-01-02", "key", "k");

    assertThatThrownBy(
            () -> insert("(@, 'X', 'buy', 1, 1, '2024-01-02', null), (@, " + values + ")"))
        .hasMessageContaining(message);
    assertThat(account.transactions()).hasSize(1);
    assertThat(account.amount("X")).isEqualTo("1");
  }

  @Test
  void zerosAfterTheLastDigitDoNotCount() {
    insert("(@, 'X', 'buy', 1.500000000000000000000000000000, 1, null, null)");
    assertThat(account.amount("X")).isEqualTo("1.5");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "update dibs.transaction set quantity = 2 where account = @",
        "delete from dibs.transaction where account = @",
        "truncate dibs.transaction",
        "update dibs.correction set voided = true",
        "delete from dibs.correction",
        "truncate dibs.correction",
        "update dibs.balance set amount = 2 where account = @",
        "delete from dibs.balance where account = @",
        "insert into dibs.balance select * from dibs.balance where account = @",
        "truncate dibs.balance",
        "delete from dibs.balance_checkpoint",
        "delete from dibs.position where account = @"
      })
  void historyAndBalancesCannotBeEdited(String statement) {
    account.post("buy 1 X at 1");
    try (Sql caller = database.begin()) {
      assertThatThrownBy(() -> caller.execute(withAccount(statement)))
          .hasMessageContaining("is refused");
    }
  }

  @Test
  void aCallerCannotChooseAPlaceInTheJournal() {
    account.post("buy 1 X at 1");
    assertThatThrownBy(
            () ->
                database.execute(
                    "insert into dibs.transaction select * from dibs.transaction where account = ?",
                    account.name()))
        .hasMessageContaining("set by the ledger");
  }

  private void insert(String rows) {
    database.execute(withAccount(INSERT + rows));
  }

  private String withAccount(String statement) {
    return statement.replace("@", "'" + account.name() + "'");
  }
}
