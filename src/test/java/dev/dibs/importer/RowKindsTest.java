package dev.dibs.importer;

import static dev.dibs.importer.FakeLedger.held;
import static dev.dibs.importer.FakeLedger.read;
import static dev.dibs.importer.FakeLedger.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pairs, legs, and the rows that are neither a buy nor a sale. */
class RowKindsTest {
  private static final String HEADER = "date,token,side,qty,price,total\n";
  private static final String[] SPLITS = {"--side", "*Split=split"};
  private static final String BOUGHT = HEADER + "2024-01-15,A,Buy,10,10,-100\n";

  @ParameterizedTest
  @CsvSource({
    "BTCUSDT,BTC", "ETH/EUR,ETH", "eth_usdc,eth", "OPUSDT,OP", "BNBUSD,BNB", "ETHBUSD,ETH",
        "XETHZEUR,ETH",
    "USDT-EUR,USDT", "EURBTC,BTC", "BRK-B,BRK-B", "BT/A,BT/A", "GBTC,GBTC", "STETH,STETH",
        "PYUSD,PYUSD",
    "IEUR,IEUR", "Industry,Industry"
  })
  void aPairIsSplitAndATickerIsNot(String name, String token) {
    assertThat(held(HEADER + "2024-01-15," + name + ",buy,1,2,\n")).isEqualTo(token + " 1/2/0");
  }

  @ParameterizedTest
  @CsvSource({"BTC-CVC,BTC,CVC", "ETH/BTC,BTC,ETH", "DOTUSD,USD,DOT", "EUR/USD,USD,EUR"})
  void aPairThatCouldGoEitherWayNeedsItsMoneyNamed(String name, String cash, String token) {
    String file = HEADER + "2024-01-15," + name + ",buy,1,2,\n";
    assertThat(refusal(file)).contains("row 2", "--cash", "--no-pairs");
    assertThat(held(file, "--cash", cash)).isEqualTo(token + " 1/2/0");
    assertThat(held(file, "--no-pairs")).isEqualTo(name + " 1/2/0");
  }

  @Test
  void payingWithATokenThatIsHeldStops() {
    String file = HEADER + "2024-01-15,USDT/EUR,buy,100,0.9,\n2024-01-16,SOL/USDT,buy,1,80,\n";
    assertThat(refusal(file)).contains("row 3", "--cash USDT");
    assertThat(held(file, "--cash", "USDT")).isEqualTo("SOL 1/80/0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Buy,10,0.06,,BTC", "Sell,10,0.06 BTC,,", "Buy,10,,0.6 BTC,"})
  void tradingTheCashAgainstATokenThatIsHeldStops(String terms) {
    String file =
        "date,token,side,qty,price,total,currency\n2024-01-15,BTC,Buy,1,40000,,EUR\n"
            + "2024-01-16,A,Buy,1,2,,EUR\n2024-01-17,ETH,"
            + terms
            + "\n";
    assertThat(refusal(file, "--cash", "ETH")).contains("row 4", "--cash BTC");
    assertThat(held(file, "--cash", "ETH", "--cash", "BTC")).isEqualTo("A 1/2/0");
    String forEuros = file.replace(terms, terms.replace("BTC", "EUR"));
    assertThat(held(forEuros, "--cash", "ETH")).isEqualTo("A 1/2/0, BTC 1/40000/0");
  }

  @Test
  void payingWithATokenThatCameForFreeStops() {
    String file =
        "date,token,side,qty,price,currency\n2024-01-15,BNB,Reward,5,,\n2024-01-16,A,Buy,1,2,BNB\n";
    assertThat(refusal(file, "--side", "Reward=free")).contains("row 3", "--cash BNB");
    assertThat(held(file, "--cash", "BNB")).isEqualTo("A 1/2/0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Sell,Cur.,Buy,Cur.",
        "Input Amount,Input Currency,Output Amount,Output Currency",
        "Outgoing Amount,Outgoing Asset,Incoming Amount,Incoming Asset",
        "Amount Debited,Asset Debited,Amount Credited,Asset Credited"
      })
  void legsGoByManyNames(String legs) {
    String file =
        "Date,"
            + legs
            + "\n2024-01-14,,,900,EUR\n2024-01-15,700,EUR,4,SOL\n2024-01-16,1,SOL,250,EUR\n"
            + "2024-01-17,1,SOL,,\n2024-01-18,100,EUR,110,USD\n";
    assertThat(held(file)).isEqualTo("SOL 2/350/75");
    assertThat(refusal(file + "2024-01-19,,,1,SOL\n")).contains("row 7", "--side \"Received\"");
    assertThat(refusal(file + "2024-01-19,,,1,\n", "--side", "Received=free"))
        .contains("row 7", "no currency");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Reward,1,,",
        "Staking Income,1,11,11",
        "Transfer,-1,,",
        "Merger,,,500",
        "Stock Dividend,1,11,11",
        "Dividend,1,,",
        "Dividend,10,0.5,5",
        "Tax,,,-1",
        "Interest,1,11,",
        "Whatever,1,,",
        "Stock Split,,,",
        "Network Fee,1,,",
        "Earn withdrawal,1,,",
        "Convert,1,11,11",
        "Custody Fee,,,-2"
      })
  void aRowThatMayChangeAHoldingStopsUntilAFlagSaysWhatItIs(String row) {
    String word = row.split(",", -1)[0];
    String file = BOUGHT + "2024-02-01,A," + row + "\n";
    assertThat(refusal(file)).contains("row 3", "--side \"" + word + "\"");
    assertThat(held(file, "--side", word + "=skip")).isEqualTo("A 10/100/0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "A,Dividend,,,5",
        "A,Withholding Tax,,,-1",
        "A,Provento,0,,5",
        "EUR,Deposit,50,,",
        "USD,Withdrawal,50,,",
        ",Forex debit,1.0,2000,-2000",
        "-,Adjustment,-,-,0.55"
      })
  void aRowThatMovesOnlyMoneyIsSkippedAndCounted(String row) {
    FakeLedger ledger = new FakeLedger();
    assertThat(ledger.importing(BOUGHT + "2024-02-01," + row + "\n")).hasSize(1);
    assertThat(ledger.report.path("skipped").asText()).isEqualTo("1");
  }

  @Test
  void flagsSayWhatARowIs() {
    String file = BOUGHT + "2024-02-01,A,Odd,5,,\n2024-02-02,EUR,Odd,5,,\n";
    assertThat(held(file, "--side", "Odd=free")).isEqualTo("A 15/100/0");
    assertThat(held(file, "--side", "Odd=withdrawal")).isEqualTo("A 5/50/0");
    assertThat(read(file, "--side", "Odd=split")).endsWith("2024-02-01 A split 5");
    assertThat(refusal(file, "--side", "Odd=buy")).contains("row 3", "--side \"Odd\"=free");
    assertThat(held(file, "--skip-rows", "3,4")).isEqualTo("A 10/100/0");
    assertThat(
            refusal(
                BOUGHT + "2024-02-01,A,Move,-5,,\n2024-02-02,A,Move,2,,\n",
                "--side",
                "Move=withdrawal"))
        .contains("row 4", "come in");
  }

  @Test
  void aQuantityAndItsMoneyInTwoRowsAreOneSale() {
    String file = BOUGHT + "2024-02-01,A,Cash Merger,,,130\n2024-02-01,A,Merger Adj,-10,,\n";
    assertThat(refusal(file)).contains("row 3", "row 4");
    assertThat(held(file, "--side", "Cash Merger=sell", "--side", "Merger Adj=sell"))
        .isEqualTo("A 0/0/30");
  }

  @Test
  void twoUnsignedRowsOfASplitMustStartWithWhatIsHeld() {
    String rows = "2024-02-01,A,Split,%s,,\n2024-02-01,A,Split,40,,\n";
    assertThat(held(BOUGHT + rows.formatted("10"), SPLITS)).isEqualTo("A 40/100/0");
    assertThat(held(BOUGHT + rows.formatted("-10"), SPLITS)).isEqualTo("A 40/100/0");
    assertThat(refusal(BOUGHT + rows.formatted("20"), SPLITS))
        .contains("row 3", "old amount of 10");
    assertThat(refusal(BOUGHT + "2024-02-01,A,Reverse Split,2,,\n", SPLITS))
        .contains("row 3", "minus");
    assertThat(refusal(BOUGHT + "2024-02-01,B,Split,2,,\n", SPLITS))
        .contains("row 3", "only 0 are held");
  }

  @Test
  void aWithdrawalsFeeInTheTokenIsInsideItOrOnTop() {
    String file =
        "date,token,side,qty,price,fee\n2024-01-15,A,Buy,0.3,10,\n"
            + "2024-01-16,A,Send,0.20000000000000001,,0.1 A\n";
    assertThat(refusal(file))
        .contains("row 3", "--withdrawal-fee included", "--withdrawal-fee extra");
    assertThat(held(file, "--withdrawal-fee", "included")).isEqualTo("A 0.1/1/0");
    assertThat(held(file, "--withdrawal-fee", "extra")).isEqualTo("A 0/0/0");
    assertThat(refusal(file.replace("0.1 A", "0.1"))).contains("row 3", "--withdrawal-fee");
    assertThat(held(file.replace("0.1 A", "2 EUR"))).isEqualTo("A 0.1/1/0");
  }

  @Test
  void feeRowsJoinTheirOwnTrades() {
    String buy = "2024-02-01,A,Buy,10,10,-100\n";
    String sale = "2024-02-01,A,Sell,5,12,60\n";
    String one = "2024-02-01,A,Commission,,,-1\n";
    String two = "2024-02-01,A,Commission,,,-2\n";
    assertThat(read(HEADER + buy + one + sale + two))
        .containsExactly("2024-02-01 A buy 10 10 1", "2024-02-01 A sell 5 12 2")
        .isEqualTo(read(HEADER + one + buy + two + sale));
    assertThat(refusal(HEADER + buy + sale + one + two)).contains("which fee is whose");
    String taxed = HEADER + buy + "2024-02-01,A,Tax,,,-3\n";
    assertThat(refusal(taxed)).contains("row 3", "--side \"Tax\"=MEANING");
    assertThat(held(taxed, "--side", "Tax=fee")).isEqualTo("A 10/103/0");
  }

  @Test
  void signedDoesNotMakeTradesOfOtherRows() {
    String file =
        HEADER
            + "2024-01-15,A,Trade,10,10,\n2024-01-16,A,Dividend,10,0.5,\n2024-01-17,A,Trade,-4,10,\n";
    assertThat(refusal(file, "--signed")).contains("row 3", "Dividend");
    assertThat(held(file, "--signed", "--side", "Dividend=skip")).isEqualTo("A 6/60/0");
  }

  @Test
  void anotherColumnMaySayWhatARowIs() {
    assertThat(
            held(
                "date,token,Type,Buy/Sell,qty,price,total\n2024-01-15,A,ORDER,BUY,10,10,100\n"
                    + "2024-01-16,A,DIVIDEND,,10,,3\n2024-01-17,A,SPLIT,,10,,\n",
                "--side",
                "DIVIDEND=skip",
                "--side",
                "SPLIT=split"))
        .isEqualTo("A 20/100/0");
    assertThat(
            held(
                "date,token,Mutatie,qty,price\n2024-01-15,A,Koop,10,10\n2024-01-16,,Storting,0,0\n"
                    + "2024-01-17,A,Contant dividend,10,1\n2024-01-18,A,Verkoop,-4,10\n",
                "--side",
                "Contant dividend=skip"))
        .isEqualTo("A 6/60/0");
  }

  @Test
  void oneRefusalNamesAllThatIsMissing() {
    assertThat(refusal("Date,Paper,Lots,Price\n03/04/2024,A,1,2\n"))
        .contains("--column token=", "--column quantity=", "--column side=", "--date-order dmy");
    String rewards = "2024-02-01,A,Reward,1,,\n".repeat(30);
    String longWord = "Transfer from one company of the group to another, which is very long";
    assertThat(refusal(BOUGHT + rewards + "2024-02-02,A,\"" + longWord + "\",1,,\n"))
        .contains("--side \"Reward\"", "--side \"" + longWord + "\"");
  }
}
