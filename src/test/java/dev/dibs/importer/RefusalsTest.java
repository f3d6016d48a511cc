package dev.dibs.importer;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** What could be read two ways is refused, with the row and the flag that settles it. */
class RefusalsTest {
  private static final String HEADER = "date,token,side,quantity,price\n";

  @Test
  void anAmbiguousDate() {
    String file = HEADER + "03/04/2024,A,buy,1,1\n";
    assertThat(FakeLedger.refusal(file)).contains("row 2", "03/04/2024", "--date-order dmy", "mdy");
    assertThat(FakeLedger.read(file, "--date-order", "dmy"))
        .containsExactly("2024-04-03 A buy 1 1 0");
    assertThat(FakeLedger.read(file, "--date-order", "mdy"))
        .containsExactly("2024-03-04 A buy 1 1 0");
    assertThat(FakeLedger.read(file + "25/04/2024,A,buy,1,1\n"))
        .startsWith("2024-04-03 A buy 1 1 0");
    assertThat(FakeLedger.refusal(file + "25/04/2024,A,buy,1,1\n04/26/2024,A,buy,1,1\n"))
        .contains("1 problem", "row 2", "--date-order");
    assertThat(FakeLedger.refusal(HEADER + "25/04/2024,A,buy,1,1\n", "--date-order", "mdy"))
        .contains("row 2", "does not fit");
    assertThat(FakeLedger.refusal(HEADER + "24-01-15,A,buy,1,1\n")).contains("--date-order ymd");
  }

  @Test
  void anAmbiguousNumber() {
    String file = HEADER + "2024-01-15,A,buy,\"1,234\",10\n";
    assertThat(FakeLedger.refusal(file))
        .contains("row 2", "1,234", "--decimal point", "--decimal comma");
    assertThat(FakeLedger.read(file, "--decimal", "point"))
        .containsExactly("2024-01-15 A buy 1234 10 0");
    assertThat(FakeLedger.read(file, "--decimal", "comma"))
        .containsExactly("2024-01-15 A buy 1.234 10 0");
    assertThat(FakeLedger.refusal(file + "2024-01-16,A,buy,\"1,5\",2.5\n"))
        .contains("row 2", "--decimal");
    assertThat(FakeLedger.refusal(HEADER + "2024-01-16,A,buy,1,2.5\n", "--decimal", "comma"))
        .contains("row 2", "does not fit");
  }

  @Test
  void aPointBeforeThreeDigitsIsAmbiguousUnlessCommasSeparate() {
    String file = HEADER + "2024-01-15,A,buy,1.234,10\n";
    assertThat(FakeLedger.read(file)).containsExactly("2024-01-15 A buy 1.234 10 0");
    assertThat(FakeLedger.refusal(file.replace(',', ';'))).contains("row 2", "--decimal");
  }

  @Test
  void anAmbiguousTimeZone() {
    String file = HEADER + "2024-01-15 20:00 CST,A,buy,1,1\n";
    assertThat(FakeLedger.refusal(file)).contains("row 2", "CST", "--time-zone");
    assertThat(FakeLedger.read(file, "--time-zone", "America/Chicago"))
        .containsExactly("2024-01-15 A buy 1 1 0");
  }

  @Test
  void anUnknownSide() {
    String file = HEADER + "2024-01-15,A,Reinvest,1,1\n2024-01-16,A,Buy cancelled,1,1\n";
    assertThat(FakeLedger.refusal(file)).contains("row 2", "--side \"Reinvest\"=MEANING", "row 3");
    assertThat(FakeLedger.read(file, "--side", "reinvest=buy", "--side", "Buy cancelled=skip"))
        .containsExactly("2024-01-15 A buy 1 1 0");
    assertThat(FakeLedger.refusal(HEADER + "2024-01-15,A,,1,1\n"))
        .contains("row 2: the side is empty");
  }

  @Test
  void aMissingOrDoubledColumn() {
    String lots = "date,token,side,Lots,price\n2024-01-15,A,buy,1,2\n";
    assertThat(FakeLedger.refusal(lots)).contains("row 1", "--column quantity=HEADER", "\"Lots\"");
    assertThat(FakeLedger.read(lots, "--column", "quantity=lots"))
        .containsExactly("2024-01-15 A buy 1 2 0");

    String twoPrices = "date,token,side,qty,Price USD,Price EUR\n2024-01-15,A,buy,1,2,3\n";
    assertThat(FakeLedger.refusal(twoPrices)).contains("--column unit_price=HEADER");
    assertThat(FakeLedger.read(twoPrices, "--column", "price=Price EUR"))
        .containsExactly("2024-01-15 A buy 1 3 0");

    String bare = "date,qty,price\n2024-01-15,1,2\n";
    assertThat(FakeLedger.refusal(bare)).contains("--token");
    assertThat(FakeLedger.refusal(bare, "--token", "A")).contains("--signed");
    assertThat(FakeLedger.read(bare, "--token", "A", "--signed"))
        .containsExactly("2024-01-15 A buy 1 2 0");
  }

  @Test
  void tokensThatDifferInCase() {
    String file = HEADER + "2024-01-15,BTC,buy,1,1\n2024-01-16,btc,buy,1,1\n";
    assertThat(FakeLedger.refusal(file)).contains("row 3", "\"btc\"", "\"BTC\"", "--upper-case");
    assertThat(FakeLedger.read(file, "--upper-case"))
        .allMatch(trade -> trade.contains("BTC"))
        .hasSize(2);
  }

  @Test
  void amountsInDifferentCurrencies() {
    String prices = HEADER + "2024-01-15,A,buy,1,$5\n2024-01-16,A,buy,1,€5\n";
    assertThat(FakeLedger.refusal(prices)).contains("row 3", "--ignore-currencies");
    assertThat(FakeLedger.read(prices, "--ignore-currencies")).hasSize(2);

    String fee = "date,token,side,qty,price,fee,Fee Coin\n2024-01-15,SOL,buy,1,5,0.01,BNB\n";
    assertThat(FakeLedger.refusal(fee)).contains("row 2", "the fee is in \"BNB\"", "--column fee=");
    assertThat(FakeLedger.read(fee, "--column", "fee="))
        .containsExactly("2024-01-15 SOL buy 1 5 0");
    assertThat(FakeLedger.refusal(HEADER + "2024-01-15,A,buy,$500,5\n"))
        .contains("row 2: the quantity");
  }

  @Test
  void aSignThatContradictsItsRow() {
    assertThat(FakeLedger.refusal(HEADER + "2024-01-15,A,buy,-1,1\n"))
        .contains("row 2", "negative");
    assertThat(
            FakeLedger.refusal(
                "date,token,side,qty,price,fee\n2024-01-15,A,buy,1,1,2\n2024-01-15,A,buy,1,1,-2\n"))
        .contains("row 3", "rebates");
  }

  @Test
  void aBrokenTable() {
    String header = "date,token,side,qty,price,note\n";
    String good = "2024-01-15,A,buy,1,1,\n";
    assertThat(FakeLedger.refusal(header + good + "2024-01-16,A,buy,1,234,10,\n"))
        .contains("row 3", "needs quotes");
    assertThat(FakeLedger.refusal(header + "2024-01-16,A,buy,1,234,10,gift\n"))
        .contains("row 2", "needs quotes");
    assertThat(FakeLedger.refusal(header + "2024-01-14,A,buy,1,1,\"oops\n" + good))
        .contains("Unclosed", "line 2");
    assertThat(FakeLedger.refusal(header + good + "2024-01-16,A,buy,1,31"))
        .contains("row 3", "cut short");
    assertThat(FakeLedger.refusal(header + good + "2024-01-16,A,bu")).contains("row 3", "\"bu\"");
    assertThat(FakeLedger.refusal(header + good + "date,token,side,price,qty\n" + good))
        .contains("row 3", "second table");
  }

  @Test
  void aRowThatLeavesItsDateAndTokenToTheOneAboveIsNoFooter() {
    assertThat(FakeLedger.refusal(HEADER + "2024-01-15,A,buy,2,1\n,,sell,1,2\n"))
        .contains("row 3: the date is empty");
  }

  @Test
  void manyProblemsAreCountedAndTheFirstShown() {
    assertThat(FakeLedger.refusal(HEADER + "2024-01-15,A,buy,x,1\n".repeat(25)))
        .contains("25 problems", "row 11:", "and 15 more")
        .doesNotContain("row 12:");
  }
}
