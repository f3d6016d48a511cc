package dev.dibs.importer;

import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Trades that have moved, to another ledger or another day, are still counted once. */
class MovedBooksTest {
  private final FakeLedger one = new FakeLedger();
  private final FakeLedger two = new FakeLedger();

  @Test
  void eitherSideOfATransferIsKnownInBothLedgers() throws IOException {
    transfer();
    two.importing(export(one, null));

    assertThat(two.importing(export(one, "c"))).isEmpty();
    assertThat(two.importing(export(one, "d"))).isEmpty();
    assertThat(one.importing(export(one, "d"))).isEmpty();
  }

  @Test
  void aTransferWithOtherFiguresStops() throws IOException {
    transfer();
    two.importing(export(one, null));

    one.transactions.get(2).put("quantity", "2");
    assertThat(two.refusing(export(one, null))).contains("row 4", "with other values");
    assertThat(two.refusing(export(one, "d"))).contains("row 2", "with other values");
    one.transactions.get(1).put("quantity", "2");
    assertThat(two.refusing(export(one, null))).contains("1 problem", "row 3", "other values");
  }

  @Test
  void aFaultBeforeATransferIsTheOnlyOne() throws IOException {
    transfer();
    two.importing(export(one, null));
    one.transactions.get(0).put("total", "101");

    assertThat(two.refusing(export(one, null))).contains("1 problem", "row 2");
  }

  @Test
  void aSideWhoseOtherAccountCannotBeListedIsAWithdrawal() throws IOException {
    transfer();
    one.transactions.remove(2);

    assertThat(export(one, null)).contains(",withdrawal,1,").doesNotContain("transfer_out");
  }

  @Test
  void twoAccountsSplitsAreNotBothAppliedToTheirSum() throws IOException {
    String rows = "2024-01-01,%1$s,Y,buy,%2$d,1\n2024-01-02,%1$s,Y,split,2:1,\n";
    String file =
        "date,account,token,side,quantity,price\n"
            + rows.formatted("c", 3)
            + rows.formatted("d", 5);
    one.importing(file, "--side", "split=ratio");
    one.transactions.stream()
        .filter(t -> t.has("ratio"))
        .forEach(t -> t.put("quantity", t.path("account").asText().equals("c") ? "3" : "5"));
    one.transactions.forEach(t -> t.remove("key"));
    String both = export(one, null);

    assertThat(two.refusing(both, "--account", "m")).contains("from 8 to 16", "--column ratio=");
    two.importing(both, "--account", "m", "--column", "ratio=");
    assertThat(two.holdings()).isEqualTo("Y 16/8/0");
  }

  @Test
  void aBrokersRowIsKnownThoughItWasCorrectedBeforeItsExport() throws IOException {
    String file = "date,token,side,quantity,price\n2024-01-01,K,buy,10,10\n";
    one.importing(file);
    one.write(
        "correct-transaction", obj("id", "1", "reason", "x", "quantity", "11", "unitPrice", "10"));
    two.importing(export(one, null));

    assertThat(two.importing(file)).isEmpty();
    assertThat(two.holdings()).isEqualTo("K 11/110/0");
  }

  @Test
  void aBuyThatWasPostedAnewButNotYetVoidedIsFoundByTheNextRun() {
    String file =
        "date,token,side,quantity,price,total\n2024-01-01T23:30:00-05:00,K,buy,3,33.33,100\n";
    one.importing(file, "--time-zone", "UTC", "--column", "total=");
    one.importing(file, "--correct", "as written");
    one.transactions.get(0).remove(List.of("voided", "corrections", "original"));

    assertThat(one.refusing(file)).contains("transaction 1", "--correct");
    assertThat(one.importing(file, "--correct", "as written")).isEmpty();
    assertThat(one.importing(file)).isEmpty();
    assertThat(one.holdings()).isEqualTo("K 3/100/0");
  }

  /** Posts a buy in account c, and a transfer with no key of some of it to account d. */
  private void transfer() {
    one.post(
        obj("date", "2024-01-01", "account", "c", "token", "Y", "side", "buy")
            .put("quantity", "3")
            .put("total", "90")
            .put("fee", "0"));
    side("c", "transfer_out", "3", "d");
    side("d", "transfer_in", "2", "c");
  }

  private void side(String account, String side, String otherId, String otherAccount) {
    one.post(
        obj("date", "2024-01-02", "account", account, "token", "Y", "side", side)
            .put("quantity", "1")
            .put("cost", "30")
            .set("counterpart", obj("id", otherId, "account", otherAccount, "token", "Y")));
  }

  private static String export(FakeLedger ledger, String account) throws IOException {
    StringWriter csv = new StringWriter();
    new Exporter(csv, false).export(ledger, account, null);
    return csv.toString();
  }
}
