package dev.dibs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.ledger.Account;
import org.junit.jupiter.api.Test;

class LedgerCommandsIT {
  private final Dibs dibs = Dibs.onShared();
  private final Account account = Account.fresh();

  @Test
  void aTransferMovesOnceAndBalancesAndGainsNameTheCurrency() {
    account.post("buy 4 FB at 25", "currency", "USD", "date", "2022-01-03");
    String[] rename = {
      "transfer", "4", "FB", "--account", account.name(), "--to-token", "META", "--key", "renamed"
    };
    assertThat(dibs.ok(rename))
        .contains("moved a cost of 100.")
        .containsPattern("META +4 +100 +USD");
    assertThat(dibs.ok(rename)).contains("Nothing was moved");

    account.post("sell 1 META at 30");
    assertThat(dibs.ok("balances", "--account", account.name()))
        .containsPattern("META +\\S+ +3 +25 +75 +5 +USD");
    assertThat(dibs.ok("gains", "--account", account.name()))
        .containsPattern("META +1 +30 +25 +5 +USD");
    assertThat(dibs.run("transfer", "1", "META").exitCode()).isEqualTo(2);
  }
}
