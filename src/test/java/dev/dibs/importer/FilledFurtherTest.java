package dev.dibs.importer;

import static dev.dibs.testing.Trees.parse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The release kept no ids, so an order that it posted in part has to be known by other signs. */
class FilledFurtherTest {
  private static final String HEADER = "Date,Symbol,Side,Quantity,Price,Order ID\n";
  private static final String WITH_FEE = "Date,Symbol,Side,Quantity,Price,Fee\n";
  private static final String OLDER = "2024-01-16 09:00:00,B,Buy,3,33.33,1003\n";
  private static final String OTHERS = ", B 3/99.99/0, C 2/10/0";

  private final FakeLedger ledger = new FakeLedger();

  /** Among them is a buy of 2 C at 5, at 2024-01-17T23:30-05:00, which it dated in UTC. */
  @BeforeEach
  void postAsTheRelease() throws IOException {
    Files.readAllLines(Path.of("src/test/resources/importer/posted-by-revision-2.jsonl"))
        .forEach(line -> ledger.post((ObjectNode) parse(line)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        HEADER + "2024-01-16 09:00:00,B,Buy,10,34,1003",
        HEADER + "2024-01-16,B,Buy,10,34,1003",
        "Date,Symbol,Side,Quantity,Price\n2024-01-16 09:00:00,B,Buy,10,34",
        "Date,Symbol,Side,Quantity,Total\n2024-01-16,B,Buy,10,340",
        "Date,Symbol,Side,Quantity,Price,Placed\n2024-01-25 10:00,B,Buy,10,34,2024-01-16 09:00",
        WITH_FEE + "2024-01-16 15:00:00,B,Buy,10,34,0\n2024-01-15 14:30:05,A,Buy,10,50,1",
        WITH_FEE + "2024-01-25 10:00:00,B,Buy,10,34,0\n2024-01-15 14:30:05,A,Buy,10,50,1"
      })
  void aLaterStateStopsAndThenCorrects(String rows) {
    String file = rows + "\n";

    assertThat(ledger.refusing(file))
        .contains("row 2", "transaction 3", "quantity (3, not 10)", "--correct", "--as-new");
    ledger.importing(file, "--correct", "filled");

    assertThat(ledger.importing(file)).isEmpty();
    assertThat(ledger.importing(file, "--as-new")).isEmpty();
    assertThat(ledger.importing(HEADER + OLDER)).isEmpty();
    assertThat(ledger.holdings()).isEqualTo("A 20/1002/0, B 10/340/0, C 2/10/0");
  }

  @Test
  void anOrderThatTheReleaseDatedInUtcIsFound() {
    String file = HEADER + "2024-01-17T23:30:00-05:00,C,Buy,9,5,1004\n";
    assertThat(ledger.refusing(file)).contains("transaction 4", "quantity (2, not 9)");
    ledger.importing(file, "--correct", "filled");
    assertThat(ledger.holdings()).endsWith("C 9/45/0");
  }

  @Test
  void aThirdStateAndAnEarlierOneStopToo() {
    assertThat(ledger.refusing(HEADER + OLDER.replace(",3,", ",1,"))).contains("(3, not 1)");
    ledger.importing(HEADER + OLDER.replace(",3,", ",7,"), "--correct", "filled");
    assertThat(ledger.refusing(HEADER + OLDER.replace(",3,", ",9,"))).contains("(7, not 9)");
  }

  @Test
  void anotherOrderIsPostedOnRequest() {
    String file = HEADER + "2024-01-16 09:00:00,B,Buy,10,34,1005\n";
    assertThat(ledger.importing(file, "--as-new")).hasSize(1);
    assertThat(ledger.importing(file)).isEmpty();
    assertThat(ledger.holdings()).contains("B 13/439.99/0");
  }

  @Test
  void aRowThatMayStandForTwoTransactionsCorrectsNeither() {
    String file = HEADER + "2024-01-15 14:30:05,A,Buy,25,50,1001\n";
    assertThat(ledger.refusing(file, "--correct", "filled")).contains("transactions 1 and 2");
    assertThat(ledger.holdings()).isEqualTo("A 20/1002/0" + OTHERS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2024-01-17 09:00:00,B,Buy,10,33.33,1005",
        "2024-01-17,B,Buy,10,33.33,1005",
        "2024-01-16 09:01:00,B,Buy,10,33.33,1005",
        "2024-01-16 09:00:00,B,Sell,2,33.33,1005",
        OLDER + "2024-01-16 09:00:00,B,Buy,10,33.33,1005",
        OLDER + "2024-01-20 09:00:00,A,Buy,30,50,1005",
        OLDER + "2024-01-20 09:00:00,C,Buy,1,5,1005",
        OLDER + "2024-01-20 09:00:00,C,Buy,9,8,1005"
      })
  void laterAndOverlappingExportsGoThrough(String rows) {
    assertThat(ledger.importing(HEADER + rows + "\n")).hasSize(1);
  }

  @Test
  void twoOrdersOfOneDayAreFilledInTurn() {
    String file =
        "Date,Symbol,Side,Quantity,Price\n2024-02-01,D,Buy,%d,50\n2024-02-01,D,Buy,%d,50\n";
    ledger.importing(file.formatted(1, 2));
    ledger.importing(file.formatted(1, 8), "--correct", "filled");

    assertThat(ledger.refusing(file.formatted(5, 8))).contains("1 problem", "(1, not 5)");
    ledger.importing(file.formatted(5, 8), "--correct", "filled");
    assertThat(ledger.holdings()).endsWith("D 13/650/0");
  }

  @Test
  void aDateWithItsDayAndMonthSwappedIsNoSign() {
    String header = "Date,Symbol,Side,Quantity,Price\n";
    ledger.importing(header + "02/01/2024 09:00,D,Buy,1,50\n", "--date-order", "dmy");
    assertThat(ledger.importing(header + "01/02/2024 09:00,D,Buy,2,50\n", "--date-order", "dmy"))
        .hasSize(1);
  }
}
