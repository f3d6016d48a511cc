package dev.dibs.importer;

import static dev.dibs.importer.FakeLedger.held;
import static dev.dibs.importer.FakeLedger.read;
import static dev.dibs.importer.FakeLedger.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Quantity × price ± fee against the file's own total, and the currencies of each. */
class TotalsTest {
  private static final String HEADER = "date,token,side,qty,price,fee,total\n";

  @ParameterizedTest
  @MethodSource({"dev.dibs.importer.Case#all", "dev.dibs.importer.Pitfalls#all"})
  void aFileReconcilesOrStops(Case example) {
    FakeLedger ledger = new FakeLedger();
    for (Case.Step step : example.steps()) {
      String csv = step.csv() == null ? example.csv() : step.csv();
      String[] flags = step.flags().toArray(String[]::new);
      if (step.holdings() == null) {
        assertThat(ledger.refusing(csv, flags)).contains(step.words());
      } else {
        ledger.importing(csv, flags);
        assertThat(ledger.holdings()).isEqualTo(step.holdings());
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "10,12,1,120|121",
        "10,12,1,-121|121",
        "1300,160.1275,1.12,208166.93|208166.93",
        "0.00001082,86557.95,0,0.93|0.93",
        "0.0053,4000123,0,21200|21200",
        "0.333,3000,0,1000.00|1000",
        "10,12,0,|120",
        "10,12,0,0|120"
      })
  void roundingExplainsASmallGapAndTheMoneyCounts(String figures, String cost) {
    assertThat(held(HEADER + "2024-01-15,A,buy," + figures + "\n")).endsWith("/" + cost + "/0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"10,12,0,121", "10,12,1,119", "10,30,0,300.50", "10,1200,0,120", "10,0,0,5"})
  void anyOtherGapStops(String figures) {
    assertThat(refusal(HEADER + "2024-01-15,A,buy," + figures + "\n"))
        .contains("row 2", "the total is", "--column unit_price=");
  }

  @Test
  void aColumnThatExplainsTheGapCountsBesideTheKnownFees() {
    String file = "date,token,side,qty,price,fee,Extra,total\n2024-01-15,A,buy,10,12,1,2.5,123.5\n";
    assertThat(held(file)).isEqualTo("A 10/123.5/0");
    assertThat(held(file, "--column", "fee=fee", "--column", "fee=Extra"))
        .isEqualTo("A 10/123.5/0");
  }

  @Test
  void aChargeThatNoTotalConfirmsStopsUntilTheFeesAreNamed() {
    String file = "date,token,side,qty,price,BrokerTax\n2024-01-15,A,buy,10,12,3\n";
    assertThat(refusal(file)).contains("row 2", "--column fee=\"BrokerTax\"");
    assertThat(held(file.replace(",3\n", ",0\n"))).isEqualTo("A 10/120/0");
    FakeLedger ledger = new FakeLedger();
    ledger.importing(file, "--column", "fee=");
    assertThat(ledger.report.path("ignoredColumns").toString()).contains("BrokerTax");
  }

  @Test
  void aTotalAloneNeedsAFlagToSayWhetherItCountsTheFee() {
    String file =
        "date,token,side,qty,fee,Price\n2024-01-15,A,buy,3,1,100\n2024-01-16,A,sell,3,2,110\n";
    FakeLedger ledger = new FakeLedger();
    assertThat(ledger.importing(file, "--column", "total=Price", "--no-total-includes-fee"))
        .containsExactly("2024-01-15 A buy 3 =100 1", "2024-01-16 A sell 3 =110 2");
    assertThat(refusal(file, "--column", "total=Price")).contains("--total-includes-fee");
    assertThat(read(file, "--column", "total=Price", "--total-includes-fee"))
        .containsExactly("2024-01-15 A buy 3 =99 1", "2024-01-16 A sell 3 =112 2");
    assertThat(held(HEADER + "2024-01-15,A,buy,10,12,1,121\n2024-01-16,A,buy,3,,1,41\n"))
        .as("where other rows show it")
        .isEqualTo("A 13/162/0");
  }

  @ParameterizedTest
  @CsvSource({"Fee (GBP),1.25", "Fee (GBP),0.8", "Fee,1.25"})
  void aTotalInAnotherCurrencyCountsWhicheverWayTheRateGoes(String fee, String rate) {
    String file =
        "date,token,side,qty,Price (USD),FX Rate,%s,Total (GBP)\n2024-01-15,A,buy,10,50.00,%s,4,404.00\n"
            .formatted(fee, rate);
    assertThat(read(file)).containsExactly("2024-01-15 A buy 10 =400 4");
    assertThat(refusal(file.replace("404.00", "440.00"))).contains("row 2", "440.00");
  }

  @Test
  void aTotalThatCannotBeCheckedStops() {
    String file = "date,token,side,qty,Price (USD),Total (GBP)\n2024-01-15,A,buy,10,50,400\n";

    assertThat(refusal(file)).contains("row 2", "no rate", "--column unit_price=");
    assertThat(held(file, "--column", "unit_price=")).isEqualTo("A 10/400/0");
  }

  @Test
  void penceAndPoundsAreNotMixedAcrossFiles() {
    String header = "date,token,side,qty,price,currency\n";
    FakeLedger ledger = new FakeLedger();
    assertThat(ledger.importing(header + "2024-01-15,A,buy,1,250,GBX\n"))
        .containsExactly("2024-01-15 A buy 1 250 0");
    assertThat(ledger.transactions.get(0).path("currency").asText()).isEqualTo("GBX");
    assertThat(ledger.refusing(header + "2024-02-15,A,buy,1,260,GBX\n2024-02-15,B,buy,1,3,GBP\n"))
        .contains("row 2", "GBX", "GBP");
    assertThat(
            refusal("date,token,side,qty,Price (p),Fee,Currency\n2024-01-15,A,buy,1,250,9,GBP\n"))
        .contains("row 2", "pence or pounds");
  }

  @Test
  void theSignOfTheTotalIsNotOverruledBySigned() {
    String file = "date,token,qty,price,Value\n2024-01-15,A,5,10,-50\n2024-01-16,A,2,12,24\n";
    assertThat(refusal(file)).contains("--column side=\"Value\"").doesNotContain("--signed");
    assertThat(refusal(file, "--signed")).contains("--column side=\"Value\"");
    assertThat(held(file, "--column", "side=Value")).isEqualTo("A 3/30/4");
  }
}
