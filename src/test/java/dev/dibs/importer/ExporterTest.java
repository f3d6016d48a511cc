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
    StringWriter csv = new StringWriter();
    new Exporter(csv, true).export(ledger, null, null);
    return csv.toString();
  }

  private static List<String> tokensImportedFrom(String csv) {
    FakeLedger other = new FakeLedger();
    other.importing(csv);
    return other.tokensOf("default");
  }
}
