package dev.dibs.importer;

import static dev.dibs.testing.Trees.parse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that comes again with other flags, or late, never doubles a holding. */
class ImportAgainTest {
  private static final String HEADER = "date,token,side,quantity,price\n";
  private static final String FILE =
      """
      Date,Time,Settled,Symbol,ISIN,Side,Quantity,Lots,Price,Limit,Fee,Extra,Sum,Id
      03/04/2024,10:30,03/06/2024,A,US01,Buy,"1,500",15,2,3,1,4,3001,x1
      """;

  private final FakeLedger ledger = new FakeLedger();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--column fee=Extra",
        "--column fee=",
        "--column price=Limit",
        "--column quantity=Lots",
        "--column token=ISIN",
        "--column date=Settled",
        "--column total=Sum --column price= --no-total-includes-fee",
        "--column local_unit_price=Limit",
        "--decimal comma",
        "--date-order dmy"
      })
  void anotherReadingStopsAndThenCorrects(String flags) {
    for (boolean usualFirst : List.of(true, false)) {
      String[] first = flags(usualFirst ? "" : flags);
      String second = usualFirst ? flags : "";
      FakeLedger books = new FakeLedger();
      books.importing(FILE, first);

      assertThat(books.refusing(FILE, flags(second)))
          .contains("row 2", "transaction 1", "--correct REASON");
      if (flags.contains("local")) {
        continue;
      }
      books.importing(FILE, flags(second + " --correct why --backdate why"));

      assertThat(books.holdings().replaceAll("(, )?\\w+ 0/0/0(, )?", ""))
          .isEqualTo(FakeLedger.held(FILE, flags(second)));
      assertThat(books.importing(FILE, flags(second))).isEmpty();
      assertThat(books.importing(FILE, first)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"--column time=", "--column key=Id"})
  void theSameTermsUnderAnotherKeyAreAlreadyThere(String flags) {
    ledger.importing(FILE, flags(flags));
    assertThat(ledger.importing(FILE, flags(""))).isEmpty();
    FakeLedger other = new FakeLedger();
    other.importing(FILE, flags(""));
    assertThat(other.importing(FILE, flags(flags))).isEmpty();
    assertThat(other.notes()).contains("--as-new");
  }

  @Test
  void aTotalThatComesToTheSameMoneyIsAlreadyThere() {
    ledger.importing(FILE, flags(""));

    assertThat(
            ledger.importing(
                FILE, flags("--column total=Sum --column price= --total-includes-fee")))
        .isEmpty();
  }

  /** The release read no ids, posted rounded prices, and dated trades in UTC. */
  @Test
  void whatTheReleasePostedIsRecognisedAndStopsOnlyWhereItNowReadsDifferently() throws IOException {
    String file = Files.readString(Path.of("src/test/resources/importer/posted-by-revision-2.csv"));
    Files.readAllLines(Path.of("src/test/resources/importer/posted-by-revision-2.jsonl"))
        .forEach(line -> ledger.post((ObjectNode) parse(line)));

    assertThat(ledger.importing(file, "--skip-rows", "4,5", "--as-new")).isEmpty();
    assertThat(ledger.refusing(file))
        .contains(
            "2 problems",
            "row 4",
            "total (none, not 100)",
            "row 5",
            "date (2024-01-18, not 2024-01-17)");
    assertThat(ledger.importing(file, "--correct", "as written"))
        .containsExactly("2024-01-17 C buy 2 5 0");
    assertThat(ledger.importing(file)).isEmpty();
    assertThat(ledger.holdings()).isEqualTo("A 20/1002/0, B 3/100/0, C 2/10/0");
  }

  @Test
  void aTokenThatAFlagNamedIsNotDoubledOnceAFormatFindsItsName() {
    String file = "date,text,side,qty,price\n2024-01-15,Oak Trust 5 @ 10,buy,5,10\n";
    ledger.importing(file, "--token", "FUND");

    assertThat(ledger.refusing(file, "--column", "token=text ~ (.+) \\d+ @"))
        .contains("token (FUND, not Oak Trust)");
  }

  @Test
  void aSaleThatWasPostedAsABuyIsCorrected() {
    String file = "date,token,what,qty,price\n2024-01-15,A,buy,8,25\n2024-01-16,A,sell,3,30\n";
    ledger.importing(file, "--signed", "--column", "side=");
    assertThat(ledger.refusing(file)).contains("row 3", "side (buy, not sell)");
    ledger.importing(file, "--correct", "a sale");
    assertThat(ledger.holdings()).isEqualTo("A 5/125/15");
  }

  @Test
  void likeTradesOfAnotherFileAreNewOnRequestOrByTheirPrice() {
    String header = "date,token,side,quantity,price,fee\n";
    ledger.importing(header + "2024-01-15,A,buy,5,10,1\n");
    assertThat(ledger.importing(header + "2024-01-15,A,buy,5,11,1\n")).hasSize(1);
    String like = header + "2024-01-15,A,buy,5,10,2\n";
    assertThat(ledger.refusing(like)).contains("--as-new");
    assertThat(ledger.importing(like, "--as-new")).hasSize(1);
    assertThat(ledger.importing(like)).isEmpty();
  }

  @Test
  void eachPostedTradeStandsForOneRow() {
    String header = "date,token,side,quantity,price,extra\n";
    String row = "2024-01-15,A,buy,5,10,1\n";
    ledger.importing(header + row + row, "--column", "ignore=extra");
    assertThat(
            ledger.importing(header + row.repeat(3), "--column", "fee=extra", "--correct", "fees"))
        .hasSize(1);
    assertThat(ledger.importing(header + row.repeat(3), "--column", "fee=extra")).isEmpty();
    assertThat(ledger.holdings()).isEqualTo("A 15/153/0");
  }

  @Test
  void aPairThatTheLedgerHasAsATokenIsNotSplitInTwo() {
    ledger.importing(HEADER + "2024-01-15,BTC-USD,buy,1,10\n", "--no-pairs");
    String later = HEADER + "2024-02-15,BTC-USD,buy,2,11\n";
    assertThat(ledger.refusing(later)).contains("row 2", "\"BTC-USD\"", "--no-pairs");
    ledger.importing(later, "--no-pairs");
    assertThat(ledger.holdings()).isEqualTo("BTC-USD 3/32/0");
  }

  @Test
  void rowsThatEachBecameATokenAreAllFound() {
    String file =
        "date,Description,side,qty,price\n2024-01-15,Lot one,buy,5,10\n2024-01-16,Lot two,buy,3,11\n";
    ledger.importing(file, "--column", "token=Description");
    ledger.importing(file, "--token", "FUND", "--correct", "one fund");
    assertThat(ledger.holdings()).isEqualTo("FUND 8/83/0, Lot one 0/0/0, Lot two 0/0/0");
  }

  @Test
  void aBackdatedFileIsCheckedAtItsPlaceInHistory() {
    ledger.importing(
        HEADER + "2024-01-10,A,buy,10,1\n2024-01-20,A,sell,8,1\n2024-01-20,A,buy,50,1\n");
    assertThat(ledger.refusing(HEADER + "2024-01-05,A,sell,1,1\n", "--backdate", "late"))
        .contains("row 2", "only 0 are held");
    assertThat(ledger.refusing(HEADER + "2024-01-15,A,sell,3,1\n", "--backdate", "late"))
        .contains("row 2", "2024-01-20", "-1 A");
    assertThat(ledger.refusing(HEADER, "--backdate", " ")).contains("--backdate takes a reason");

    ledger.importing(
        HEADER + "2024-01-15,A,sell,2,1\n2024-01-20,A,sell,40,1\n", "--backdate", "late");

    assertThat(ledger.transactions.subList(3, 5))
        .extracting(transaction -> transaction.path("reason").asText())
        .containsExactly("late", "");
    assertThat(ledger.report.path("positions").path(0).path("amount").asText()).isEqualTo("10");
  }

  @Test
  void aBackdatedFileReadsItsJournalOnce() {
    ledger.importing(HEADER + "2024-01-10,A,buy,10,1\n2024-01-20,A,buy,50,1\n");
    ledger.journalReads = 0;

    assertThat(ledger.importing(HEADER + "2024-01-10,A,buy,3,2\n", "--backdate", "late"))
        .hasSize(1);
    assertThat(ledger.journalReads).isEqualTo(1);
  }

  @Test
  void accountsThatDifferInCaseWithinAFileArePointedOut() {
    ledger.importing(
        "date,account,token,side,qty,price\n2024-01-15,isa,A,buy,1,1\n2024-01-15,ISA,A,buy,1,1\n");
    assertThat(ledger.notes()).contains("ISA", "isa", "letter case");
  }

  @Test
  void aBuyThatWasPostedAnewButNotYetVoidedIsFoundByTheNextRun() {
    String file =
        "date,token,side,quantity,price,total\n2024-01-01T23:30:00-05:00,K,buy,3,33.33,100\n";
    ledger.importing(file, "--time-zone", "UTC", "--column", "total=");
    ledger.importing(file, "--correct", "as written");
    ledger.transactions.get(0).remove(List.of("voided", "corrections", "original"));

    assertThat(ledger.refusing(file)).contains("transaction 1", "--correct");
    assertThat(ledger.importing(file, "--correct", "as written")).isEmpty();
    assertThat(ledger.importing(file)).isEmpty();
    assertThat(ledger.holdings()).isEqualTo("K 3/100/0");
  }

  private static String[] flags(String more) {
    List<String> flags = new ArrayList<>(List.of(more.strip().split(" ", -1)));
    flags.remove("");
    Stream.of("Lots", "Limit", "Extra", "Sum")
        .forEach(column -> Collections.addAll(flags, "--column", "ignore=" + column));
    if (!more.contains("--decimal")) {
      flags.addAll(List.of("--decimal", "point"));
    }
    if (!more.contains("--date-order")) {
      flags.addAll(List.of("--date-order", "mdy"));
    }
    return flags.toArray(String[]::new);
  }
}
