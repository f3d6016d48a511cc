package dev.dibs.importer;

import static dev.dibs.testing.Trees.text;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The same trades, saved in the ways that brokers and spreadsheets save them. */
class FileFormsTest {
  private static final String CLEAN =
      """
      date,token,side,quantity,unit_price,fee
      2024-01-15,Café,buy,1200,42150.25,12.5
      2024-02-03,Café,buy,0.5,2300.1,0
      2024-02-03,Café,sell,4.75,3150.75,1.25
      2024-03-20,ETH,buy,0.00000025,61000,3
      """;

  private static final List<String> TRADES =
      List.of(
          "2024-01-15 Café buy 1200 42150.25 12.5",
          "2024-02-03 Café buy 0.5 2300.1 0",
          "2024-02-03 Café sell 4.75 3150.75 1.25",
          "2024-03-20 ETH buy 0.00000025 61000 3");

  static Stream<Named<byte[]>> forms() {
    String semicolons = CLEAN.replace(',', ';');
    return Stream.of(
        form("a byte-order mark", "\uFEFF" + CLEAN),
        named("UTF-16 and tabs", ("\uFEFF" + CLEAN.replace(',', '\t')).getBytes(UTF_16LE)),
        named("big-endian UTF-16", ("\uFEFF" + CLEAN).getBytes(UTF_16BE)),
        form("CRLF", CLEAN.replace("\n", "\r\n")),
        form("CR", CLEAN.replace('\n', '\r')),
        form("no last line break", CLEAN.strip()),
        form("a separator line", "sep=;\n" + semicolons),
        form("bars", CLEAN.replace(',', '|')),
        form("quotes and spaces", CLEAN.replaceAll("[^,\n]+", " \"$0\" ")),
        form("a separator after each row", CLEAN.replace("\n", ",\n")),
        form("one after each row but the header", CLEAN.replaceAll("(\\d)\n", "$1,\n")),
        form("titles", "My \"trades\", 2024\nAccount:,12345\nDate:,2024-12-31\n\n,,,\n" + CLEAN),
        form("empty rows", CLEAN.replace("12.5\n", "12.5\n\n   \n,,,,,\n") + "\n\n"),
        form("a row of units", CLEAN.replace("fee\n", "fee\n,,-,-,$,$\n")),
        form("a row of totals", CLEAN + "Total,,,1205.25,,16.75\n"),
        form("the header on each page", CLEAN.replace("12.5\n", "12.5\n" + header() + "\n")),
        form("other names", CLEAN.replace(header(), "TIMESTAMP,Asset,Type,Qty,Price (EUR),Fees")),
        form(
            "more names",
            CLEAN.replace(header(), "Trade Date,symbol,Buy/Sell,Amount,unitPrice,Commission")),
        form("other words", CLEAN.replace("buy", "Bought").replace("sell", "Market SELL")),
        form("decimal commas", semicolons.replace('.', ',').replace("1200", "1.200")),
        form("thousands", CLEAN.replace("1200", "\"1,200\"").replace("42150", "42 150")),
        form(
            "currencies",
            CLEAN.replace("42150.25", "\"$42,150.25\"").replace("3150.75", "3150.75 USD")),
        form("exponents", CLEAN.replace("0.00000025", "2.5E-07").replace("61000", "6.1e+4")),
        form("the token after the quantity", CLEAN.replace("0.00000025", "0.00000025ETH")),
        form("a negative sale", CLEAN.replace("4.75", "-4.75")),
        form("signs for sides", CLEAN.replaceAll("side,|buy,", "").replace("sell,", "-")),
        form("negative fees", CLEAN.replaceAll(",(12.5|1.25|3)\n", ",-$1\n")),
        form("a dash for no fee", CLEAN.replace(",0\n", ",-\n")),
        form("day first", CLEAN.replaceAll("2024-(..)-(..)", "$2/$1/2024")),
        form("month first", CLEAN.replaceAll("2024-0(.)-0?(\\d+)", "$1/$2/24")),
        form("accents apart", CLEAN.replaceFirst("é", "e\u0301")),
        form("full-width letters", CLEAN.replace("ETH", "ＥＴＨ").replace("1200", "１２００")),
        form("newest first", newestFirst()));
  }

  @ParameterizedTest
  @MethodSource("forms")
  void aFormGivesTheSameTradesAndAddsNothingAfterTheCleanFile(byte[] file) {
    assertThat(FakeLedger.read(CLEAN)).isEqualTo(TRADES);
    FakeLedger ledger = new FakeLedger();
    assertThat(ledger.importing(file)).isEqualTo(TRADES);
    assertThat(ledger.importing(CLEAN)).isEmpty();
  }

  @Test
  void theMostTellingHeaderWinsAndFeesAreAddedUp() {
    FakeLedger ledger = new FakeLedger();
    assertThat(
            ledger.importing(
                """
                Date,Time,Type,Side,Symbol,Amount,Quantity,Price,Commission ($),Fees ($),Fee %
                2024-01-15,10:30,Limit,Buy,ABC,700,7,100,1.5,0.25,0.1
                """,
                "--column", "ignore=Fee %"))
        .containsExactly("2024-01-15 ABC buy 7 100 1.75");
    assertThat(ledger.report.path("ignoredColumns"))
        .extracting(JsonNode::asText)
        .containsExactly("Type", "Fee %");
  }

  @Test
  void aChargeThatCountedAsAFeeIsNotListedAsIgnored() {
    FakeLedger ledger = new FakeLedger();
    assertThat(
            ledger.importing(
                """
                Date,Symbol,Side,Quantity,Price,Stamp Duty,Net Amount,Venue
                2024-01-15,ABC,Buy,7,100.00,3.50,703.50,LSE
                """))
        .containsExactly("2024-01-15 ABC buy 7 100 3.5");
    assertThat(ledger.report.path("ignoredColumns"))
        .extracting(JsonNode::asText)
        .containsExactly("Venue");
  }

  @Test
  void rowsThatAreNotTradesAreReported() {
    FakeLedger ledger = new FakeLedger();
    assertThat(
            ledger.importing(
                """
                Date,Type,Asset,Qty,Price,Status
                2024-01-15,Deposit,EUR,500,,done
                2024-01-16,Buy,BTC,1,40,Filled
                2024-01-17,Staking Income,BTC,0.1,41,done
                2024-01-18,Buy,BTC,9,39,Cancelled
                Generated by Broker
                """,
                "--side",
                "Staking Income=skip",
                "--side",
                "Cancelled=skip"))
        .containsExactly("2024-01-16 BTC buy 1 40 0");
    assertThat(ledger.report.path("skippedRows"))
        .extracting(row -> text(row, "row") + " " + text(row, "text"))
        .containsExactly("2 Deposit", "4 Staking Income", "5 Cancelled", "6 Generated by Broker");
  }

  @Test
  void tokensThatDifferOnlyInPunctuationArePointedOut() {
    FakeLedger ledger = new FakeLedger();
    ledger.importing(header() + "\n2024-01-15,BP,buy,1,1,0\n2024-01-15,BP.,buy,1,1,0\n");
    assertThat(ledger.report.path("notes").path(0).asText()).contains("\"BP\" and \"BP.\"");
  }

  @Test
  void anEmptyCellBeyondTheHeaderInEveryRowIsPointedOut() {
    FakeLedger ledger = new FakeLedger();
    ledger.importing(header() + "\n2024-01-15,A,buy,1,234,10,\n");
    assertThat(ledger.report.path("notes").path(0).asText()).contains("more cells than the header");
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16LE", "UTF-16BE"})
  void anotherEncodingHasToBeNamedHoweverLateItShows(String encoding) {
    String text =
        "date,token,side,qty,price,note\n"
            + "2024-01-15,A,buy,1,1,bought in the spring\n".repeat(2000)
            + "2024-01-16,Café,buy,1,1,\n";
    byte[] file = text.getBytes(Charset.forName(encoding));
    FakeLedger ledger = new FakeLedger();

    assertThatThrownBy(() -> ledger.importing(file)).hasMessageContaining("--encoding");
    assertThat(ledger.importing(file, "--encoding", encoding))
        .endsWith("2024-01-16 Café buy 1 1 0");
    assertThat(ledger.importing(text)).isEmpty();
  }

  @Test
  void aFileWithNoTableIsRefused() {
    assertThat(FakeLedger.refusal("\n \n")).contains("is empty");
    assertThat(FakeLedger.refusal("2024-01-15,BTC,buy,1,2\n")).contains("no header row");
    assertThat(FakeLedger.refusal("PK\3\4zipped")).contains("workbook", "CSV");
    assertThat(FakeLedger.read(header())).isEmpty();
  }

  private static Named<byte[]> form(String name, String text) {
    assertThat(text).isNotEqualTo(CLEAN);
    return named(name, text.getBytes(UTF_8));
  }

  private static String header() {
    return CLEAN.lines().findFirst().orElseThrow();
  }

  private static String newestFirst() {
    List<String> rows = new ArrayList<>(CLEAN.lines().skip(1).toList());
    Collections.reverse(rows);
    return header() + "\n" + String.join("\n", rows) + "\n";
  }
}
