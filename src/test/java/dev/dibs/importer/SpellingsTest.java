package dev.dibs.importer;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Single cells: what each spelling of a number or a date means, and which mean nothing. */
class SpellingsTest {
  private static final String HEADER = "date\ttoken\tside\tquantity\tprice\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          1,234.5 | 1234.5
          1.234,5 | 1234.5
          1 234,5 | 1234.5
          1'234.5 | 1234.5
          1,234,567 | 1234567
          1.234.567 | 1234567
          12,34,567.8 | 1234567.8
          0,125 | 0.125
          1234,567 | 1234.567
          .5 | 0.5
          5. | 5
          +5.00 | 5
          1,234E-5 | 0.00001234
          1.234e3 | 1234
          R$ 12,50 | 12.5
          12,50 € | 12.5
          EUR12.5 | 12.5
          $12.5 USD | 12.5
          kr. 12,5 | 12.5
          ="12.50" | 12.5
          123456789012345678901234.123456789012345678901234 | 123456789012345678901234.123456789012345678901234
          """)
  void aPriceIsRead(String written, String value) {
    assertThat(FakeLedger.read(HEADER + "2024-01-15\tA\tbuy\t1\t" + written + "\n"))
        .containsExactly("2024-01-15 A buy 1 " + value + " 0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-2", "−2", "(2)", "2-", "-2 shares", "2 A"})
  void aSaleMayHaveASign(String written) {
    assertThat(
            FakeLedger.read(
                HEADER + "2024-01-15\tA\tbuy\t2\t1\n2024-01-16\tA\tsell\t" + written + "\t1\n"))
        .endsWith("2024-01-16 A sell 2 1 0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "NaN",
        "#DIV/0!",
        "1.5k",
        "2 MIO",
        "5%",
        "about 5",
        "1,23,4",
        "1.2.3",
        "12 34",
        "1-2",
        "1/2",
        "--5",
        "(5",
        "-5",
        "1e25",
        "1e-25",
        "1e999999999",
        "0x10",
        "<0.01"
      })
  void whatIsNotAPriceIsRefused(String written) {
    assertThat(FakeLedger.refusal(HEADER + "2024-01-15\tA\tbuy\t1\t" + written + "\n"))
        .contains("row 2: the price");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2024-3-14",
        "2024/03/14",
        "2024.03.14",
        "20240314",
        "14/03/2024",
        "3/14/2024",
        "14.03.24",
        "14-03-2024",
        "14 Mar 2024",
        "14-MAR-24",
        "14Mar2024",
        "March 14th, 2024",
        "Thu, 14 Mar 2024 10:00:00 GMT",
        "2024年3月14日",
        "45365",
        "45365.99",
        "1710410400",
        "1710410400000",
        "1710410400.25",
        "20240314;103000",
        "2024-03-14T23:59:59.999999Z",
        "2024-03-14 23:30",
        "2024-03-14, 10:30:00",
        "3/14/2024 11:30 PM",
        "2024-03-13T23:30:00-05:00",
        "2024-03-15 00:30:00 +0100",
        "2024-03-13 8:30 pm EDT",
        "2024-03-15 08:00 UTC+9",
        "2024-03-15 00:30 Europe/Paris",
        "2024-03-15T00:30+01:00[Europe/Paris]",
        "Fri Mar 15 2024 00:30:00 GMT+0100 (Central European Standard Time)",
        "3/15/2024 12:30 AM CET"
      })
  void aDateIsReadAndCanBeTakenInUtc(String written) {
    assertThat(FakeLedger.read(HEADER + written + "\tA\tbuy\t1\t1\n", "--time-zone", "UTC"))
        .containsExactly("2024-03-14 A buy 1 1 0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2024-03-14T23:30:00-05:00",
        "2024-03-14 00:30 CET",
        "09:15 2024-03-14",
        "14-mrt-2024"
      })
  void aDateIsTheDayAsWritten(String written) {
    assertThat(FakeLedger.read(HEADER + written + "\tA\tbuy\t1\t1\n"))
        .containsExactly("2024-03-14 A buy 1 1 0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "2023-02-29",
        "13/13/2024",
        "2024-03",
        "March 2024",
        "2024-03-14 25:00",
        "soon",
        "314",
        "14/03/202",
        "2999-01-01"
      })
  void whatIsNotADateIsRefused(String written) {
    assertThat(FakeLedger.refusal(HEADER + written + "\tA\tbuy\t1\t1\n"))
        .contains("row 2: the date");
  }

  @Test
  void theTimeZoneFlagChoosesTheCalendar() {
    String file = HEADER + "2024-03-14T02:00:00Z\tA\tbuy\t1\t1\n2024-03-14 23:00\tA\tbuy\t2\t1\n";
    FakeLedger ledger = new FakeLedger();
    assertThat(ledger.importing(file, "--time-zone", "America/New_York"))
        .containsExactly("2024-03-13 A buy 1 1 0", "2024-03-14 A buy 2 1 0");
    assertThat(ledger.refusing(file, "--as-new"))
        .contains("row 2", "date (2024-03-13, not 2024-03-14)");
  }

  @Test
  void aZoneInTheHeaderAppliesToItsTimes() {
    assertThat(
            FakeLedger.read(
                "Date (UTC+8),Coin,Side,Qty,Price\n2024-03-15 07:00,A,buy,1,1\n",
                "--time-zone",
                "UTC"))
        .containsExactly("2024-03-14 A buy 1 1 0");
  }
}
