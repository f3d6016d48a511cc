package dev.dibs.importer;

import static dev.dibs.cli.output.JsonTrees.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.importer.format.Format;
import dev.dibs.importer.format.Formats;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

/** The formats that come with Dibs, each on a made-up file, and formats of one's own. */
class FormatsTest {
  private static final Path BROKERS = Path.of("src/test/resources/brokers");
  private static final String UNKNOWN =
      """
      Päivä;Laji;Arvopaperi;Määrä;Summa;Saldo
      03.01.2024;Osto;NOKIA;100;-302,50;697,50
      04.02.2024;Osinko;NOKIA;100;3,00;700,50
      05.03.2024;Myynti;NOKIA;40;130,00;830,50
      """;
  private static final String ITS_FORMAT =
      """
      date = Päivä
      token = Arvopaperi
      side = Laji
      quantity = Määrä
      total = Summa
      row Osto = buy
      row Myynti = sell
      row Osinko = skip
      """;

  private final FakeLedger ledger = new FakeLedger();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvFileSource(resources = "/brokers/expected.txt", delimiter = '|')
  void aBrokersFileNeedsNoFlags(String name, String holdings, String currencies)
      throws IOException {
    String csv = Files.readString(BROKERS.resolve(name + ".csv"));

    ledger.importing(csv);

    assertThat(ledger.report.path("format").asText()).isEqualTo(name);
    assertThat(ledger.holdings()).isEqualTo(holdings);
    assertThat(
            String.join(
                    " ",
                    ledger.transactions.stream()
                        .map(t -> text(t, "currency"))
                        .distinct()
                        .sorted()
                        .toList())
                .strip())
        .isEqualTo(Objects.requireNonNullElse(currencies, ""));
    assertThat(ledger.importing(csv, "--format", saved(FakeLedger.formatOf(csv)))).isEmpty();
  }

  @Test
  void eachFormatIsIndexedTestedAndInTheGuide() throws IOException {
    List<String> names = Formats.shipped().stream().map(Format::name).toList();

    assertThat(new File("src/main/resources/formats").list((in, name) -> name.endsWith(".format")))
        .containsExactlyInAnyOrderElementsOf(names.stream().map(name -> name + ".format").toList());
    assertThat(Files.readAllLines(BROKERS.resolve("expected.txt")))
        .map(line -> line.split(" ")[0])
        .containsExactlyElementsOf(names.stream().filter(name -> !name.equals("dibs")).toList());
    assertThat(Files.readString(Path.of("docs/guides/import.md")))
        .contains(names.stream().map(name -> "`" + name + "`").toList());
  }

  @Test
  void aKindThatAFormatDoesNotListStopsAndAFlagAddsIt() throws IOException {
    String csv = Files.readString(BROKERS.resolve("schwab.csv")) + "01/01/2024,Gift,ELM,,3,,,\n";

    assertThat(ledger.refusing(csv)).contains("row 6", "row Gift = ?");
    assertThat(FakeLedger.held(csv, "--side", "Gift=free")).startsWith("ELM 3/0/0, OAK");
  }

  @Test
  void aChargeThatABrokerHasAddedStopsAFormatWhoseTotalLeavesFeesOut() throws IOException {
    String csv =
        Files.readString(BROKERS.resolve("kucoin.csv"))
            .replace("Currency\n", "Currency,vat\n")
            .replace("USDT\n", "USDT,0.01\n");

    assertThat(ledger.refusing(csv)).contains("column vat = ?");
  }

  @Test
  void theOfferedFormatLeadsToTheRightBooksInOneRound() throws IOException {
    String offered = FakeLedger.formatOf(UNKNOWN);
    assertThat(ledger.refusing(UNKNOWN))
        .contains("--print-format", "token = ?", "quantity = ?", "column Saldo = ?");
    assertThat(ledger.refusing(UNKNOWN, "--format", saved(offered)))
        .contains("still open: token = ?");

    String edited =
        offered
            .replace("token = ?", "token = Arvopaperi")
            .replace("Määrä = ?", "Määrä = quantity")
            .replace("Summa = ?", "Summa = total")
            .replace("Saldo = ?", "Saldo = ignore")
            .replace("unit_price = ?", "unit_price =")
            .replace(
                "row \"\" = ?",
                "side = Laji\nrow Osto = buy\nrow Myynti = sell\nrow Osinko = skip");
    ledger.importing(UNKNOWN, "--format", saved(edited));

    assertThat(ledger.holdings()).isEqualTo("NOKIA 60/181.5/9");
  }

  @Test
  void aFormatGivesTheFormOfDatesOtherNamesTheCurrencyAndTheTablesEnd() throws IOException {
    String csv =
        UNKNOWN.replaceAll("(\\d\\d)\\.\\d\\d\\.2024", "2024-0$1")
            + "Omistukset;;;;;\n2024-009;Osto;X;1;1;1\n";
    String more = "dates = yyyy-DDD\ntoken NOKIA = NOK1V\ncurrency = \"EUR\"\nend = Omist*\n";

    assertThat(ledger.importing(csv, "--format", saved(ITS_FORMAT + more)))
        .containsExactly("2024-01-03 NOK1V buy 100 =302.5 0", "2024-01-05 NOK1V sell 40 =130 0");
    assertThat(ledger.transactions).allMatch(trade -> text(trade, "currency").equals("EUR"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "fees = Summa|line 9: \"fees\" is no field",
        "row Lahja = gift|line 9: row takes buy",
        "decimal = dot|line 9: decimal takes",
        "Summa|NAME = VALUE",
        "fee = Kulut|there is no column \"Kulut\"",
        "memo = Laji ~ (|pattern for the memo",
        "time_zone = Mars|line 9"
      })
  void aFaultInAFormatIsNamed(String line, String words) throws IOException {
    assertThat(ledger.refusing(UNKNOWN, "--format", saved(ITS_FORMAT + line))).contains(words);
  }

  private String saved(String format) throws IOException {
    return Files.writeString(folder.resolve("my.format"), format).toString();
  }
}
