package dev.dibs.importer;

import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExporterTest {
  private final FakeLedger ledger = new FakeLedger();
  private final FakeLedger other = new FakeLedger();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "=1+1",
        "+A",
        "-A",
        "@SUM(A1)",
        "007",
        "1E5",
        "MAR1",
        "TRUE",
        "'q",
        " pad ",
        "pad ",
        "$5"
      })
  void textThatASpreadsheetWouldChangeIsGuardedAndComesBack(String token) throws IOException {
    post(token, "1");
    String csv = export();
    assertThat(csv).contains(",default,'" + token + ",buy,");
    assertThat(tokensImportedFrom(csv)).containsExactly(token);
  }

  @Test
  void separatorsQuotesAndAccentsComeBackExactly() throws IOException {
    List<String> tokens = List.of("a,b", "a\"b", "a;=b", "e\u0301", "é", "ＢＴＣ", "BTC", "日本😀");
    tokens.forEach(token -> post(token, "1.234"));
    String csv = export();
    assertThat(csv).startsWith("\uFEFFdate,").contains("\"a;=b\"", ",BTC,buy,1.234,");
    assertThat(tokensImportedFrom(csv)).isEqualTo(tokens);
  }

  @Test
  void aNumberTooLongForASpreadsheetIsKeptAsText() throws IOException {
    post("A", "1.000000000000000001");
    assertThat(export()).contains(",'1.000000000000000001,");
    assertThat(FakeLedger.read(export()))
        .containsExactly("2024-01-15 A buy 1.000000000000000001 2 0");
  }

  @Test
  void tradesThatHadNoKeyAreNotAddedAgainAndVoidedOnesAreLeftOut() throws IOException {
    post("A", "1");
    post("A", "1");
    post("A", "5");
    ledger.transactions.get(2).put("voided", true);
    assertThat(FakeLedger.read(export())).hasSize(2);
    assertThat(ledger.importing(export())).isEmpty();
  }

  @Test
  void eitherSideOfATransferIsKnownInBothLedgers() throws IOException {
    transfer();
    other.importing(export(ledger, null));

    assertThat(other.importing(export(ledger, "c"))).isEmpty();
    assertThat(other.importing(export(ledger, "d"))).isEmpty();
    assertThat(ledger.importing(export(ledger, "d"))).isEmpty();
  }

  @Test
  void aTransferWithOtherFiguresStops() throws IOException {
    transfer();
    other.importing(export(ledger, null));

    ledger.transactions.get(2).put("quantity", "2");
    assertThat(other.refusing(export(ledger, null))).contains("row 4", "with other values");
    assertThat(other.refusing(export(ledger, "d"))).contains("row 2", "with other values");
    ledger.transactions.get(1).put("quantity", "2");
    assertThat(other.refusing(export(ledger, null))).contains("1 problem", "row 3", "other values");
  }

  @Test
  void aFaultBeforeATransferIsTheOnlyOne() throws IOException {
    transfer();
    other.importing(export(ledger, null));
    ledger.transactions.get(0).put("total", "101");

    assertThat(other.refusing(export(ledger, null))).contains("1 problem", "row 2");
  }

  @Test
  void aSideWhoseOtherAccountCannotBeListedIsAWithdrawal() throws IOException {
    transfer();
    ledger.transactions.remove(2);

    assertThat(export(ledger, null)).contains(",withdrawal,1,").doesNotContain("transfer_out");
  }

  @Test
  void twoAccountsSplitsAreNotBothAppliedToTheirSum() throws IOException {
    String rows = "2024-01-01,%1$s,Y,buy,%2$d,1\n2024-01-02,%1$s,Y,split,2:1,\n";
    String file =
        "date,account,token,side,quantity,price\n"
            + rows.formatted("c", 3)
            + rows.formatted("d", 5);
    ledger.importing(file, "--side", "split=ratio");
    ledger.transactions.stream()
        .filter(t -> t.has("ratio"))
        .forEach(t -> t.put("quantity", t.path("account").asText().equals("c") ? "3" : "5"));
    ledger.transactions.forEach(t -> t.remove("key"));
    String both = export(ledger, null);

    assertThat(other.refusing(both, "--account", "m")).contains("from 8 to 16", "--column ratio=");
    other.importing(both, "--account", "m", "--column", "ratio=");
    assertThat(other.holdings()).isEqualTo("Y 16/8/0");
  }

  @Test
  void aBrokersRowIsKnownThoughItWasCorrectedBeforeItsExport() throws IOException {
    String file = "date,token,side,quantity,price\n2024-01-01,K,buy,10,10\n";
    ledger.importing(file);
    ledger.write(
        "correct-transaction", obj("id", "1", "reason", "x", "quantity", "11", "unitPrice", "10"));
    other.importing(export(ledger, null));

    assertThat(other.importing(file)).isEmpty();
    assertThat(other.holdings()).isEqualTo("K 11/110/0");
  }

  /** Posts a buy in account c, and a transfer with no key of some of it to account d. */
  private void transfer() {
    ledger.post(
        obj("date", "2024-01-01", "account", "c", "token", "Y", "side", "buy")
            .put("quantity", "3")
            .put("total", "90")
            .put("fee", "0"));
    side("c", "transfer_out", "3", "d");
    side("d", "transfer_in", "2", "c");
  }

  private void side(String account, String side, String otherId, String otherAccount) {
    ledger.post(
        obj("date", "2024-01-02", "account", account, "token", "Y", "side", side)
            .put("quantity", "1")
            .put("cost", "30")
            .set("counterpart", obj("id", otherId, "account", otherAccount, "token", "Y")));
  }

  private static String export(FakeLedger ledger, String account) throws IOException {
    StringWriter csv = new StringWriter();
    new Exporter(csv, true).export(ledger, account, null);
    return csv.toString();
  }

  private void post(String token, String quantity) {
    ledger.post(
        obj(
            "date",
            "2024-01-15",
            "account",
            "default",
            "token",
            token,
            "side",
            "buy",
            "quantity",
            quantity,
            "unitPrice",
            "2",
            "fee",
            "0"));
  }

  private String export() throws IOException {
    return export(ledger, null);
  }

  private static List<String> tokensImportedFrom(String csv) {
    FakeLedger fresh = new FakeLedger();
    fresh.importing(csv);
    return fresh.tokensOf("default");
  }
}
