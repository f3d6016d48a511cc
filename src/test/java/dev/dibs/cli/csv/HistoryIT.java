package dev.dibs.cli.csv;

import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.parse;
import static dev.dibs.testing.Trees.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.Dibs;
import dev.dibs.cli.InProcess;
import dev.dibs.cli.LossyProxy;
import dev.dibs.testing.Shared;
import dev.dibs.testing.process.Program.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Totals, withdrawals, splits, backdating and corrections, from a file to the real ledger. */
class HistoryIT {
  private static final String HEADER = "date,token,side,quantity,price\n";

  private final String account = Shared.name("account");

  @ParameterizedTest
  @MethodSource("dev.dibs.cli.csv.Case#all")
  void aFileReconcilesOrStops(Case example) {
    for (Case.Step step : example.steps()) {
      String csv = step.csv() == null ? example.csv() : step.csv();
      String[] flags = step.flags().toArray(String[]::new);
      String before = holdings(account);
      Run run = importing(csv, flags);
      if (step.holdings() == null) {
        assertThat(run.exitCode()).as("%s", run).isEqualTo(2);
        assertThat(run.err()).contains(step.words());
        assertThat(holdings(account)).isEqualTo(before);
      } else {
        Dibs.succeeded(run);
        assertThat(Dibs.succeeded(importing(csv, flags))).contains("Posted 0 trades");
        assertThat(holdings(account)).isEqualTo(step.holdings());
      }
    }
  }

  @Test
  void anExportLosesNothing() {
    post("2024-01-10", "buy", "3", "total", "100", "localTotal", "91", "fee", "1");
    post("2024-02-10", "split", "6");
    post("2024-02-10", "split", "-1");
    post("2024-03-10", "withdrawal", "0.30000000000000004");
    post("2024-04-10", "sell", "1", "unitPrice", "20", "localTotal", "19", "localFee", "0.5");
    post(
        "2024-01-20",
        "buy",
        "7",
        "total",
        "10",
        "localUnitPrice",
        "2",
        "backdate",
        true,
        "reason",
        "=late, \"very\"");
    String elsewhere = Shared.name("account");
    Dibs dibs = Dibs.onShared();
    String csv = dibs.ok("export", "--account", account);

    assertThat(Dibs.succeeded(importing(csv))).contains("Posted 0 trades; 6 already");
    Dibs.succeeded(dibs.program().input(csv).run("import", "-", "--account", elsewhere));

    assertThat(csv.lines().findFirst().orElseThrow()).endsWith(",key,total,local_total,reason");
    assertThat(journal(elsewhere)).isEqualTo(journal(account)).hasSize(6);
    assertThat(text(journal(elsewhere).get(1), "reason")).isEqualTo("=late, \"very\"");
    assertThat(balance(elsewhere)).isEqualTo(balance(account));
  }

  @Test
  void aPairThatWasTakenForATokenIsMovedAndNotDoubled() {
    String csv =
        HEADER
            + "2024-01-10,SOL-USD,buy,10,5\n2024-01-11,SOL-USD,sell,10,6\n2024-01-12,SOL-USD,buy,4,7\n";
    Dibs.succeeded(importing(csv, "--no-pairs"));
    assertThat(importing(csv).err()).contains("token (SOL-USD, not SOL)", "--correct");

    assertThat(Dibs.succeeded(importing(csv, "--correct", "a pair")))
        .contains("Corrected 3 posted trades");

    assertThat(holdings(account)).isEqualTo("SOL 4/28/10, SOL-USD 0/0/0");
    assertThat(Dibs.succeeded(importing(csv))).contains("Posted 0 trades");
  }

  @Test
  void aPriceIsCorrectedToItsTotal() {
    String csv = "date,token,side,quantity,price,total\n2024-01-10,A,buy,3,33.33,100\n";
    Dibs.succeeded(importing(csv));
    Dibs.succeeded(importing(csv, "--column", "unit_price=", "--correct", "exact"));
    assertThat(Dibs.succeeded(importing(csv, "--column", "unit_price="))).contains("Posted 0");
    assertThat(holdings(account)).isEqualTo("A 3/100/0");
  }

  @Test
  void aLongFileKeepsEachPositionsOrderThoughRepliesAreLost() throws IOException {
    StringBuilder csv = new StringBuilder(HEADER);
    for (int i = 0; i < 10_080; i++) {
      String trade = i / 4 % 2 == 0 ? "buy,2,5" : "sell,2,6";
      csv.append(1_700_000_000 + 60 * i)
          .append(",T")
          .append(i % 4)
          .append(',')
          .append(trade)
          .append('\n');
    }
    try (LossyProxy proxy =
        new LossyProxy(
            Shared.a(), (function, number) -> function.startsWith("post") && number == 4)) {
      Dibs.succeeded(
          proxy.dibs().program().input(csv.toString()).run("import", "-", "--account", account));
    }
    assertThat(holdings(account)).isEqualTo("T0 0/0/2520, T1 0/0/2520, T2 0/0/2520, T3 0/0/2520");
  }

  @Test
  void anAccountInOtherLetterCaseIsPointedOutAndAllowed() {
    Dibs.succeeded(importing(HEADER + "2024-01-10,A,buy,1,1\n"));
    String other = account.toUpperCase(Locale.ROOT);
    Run run = run(HEADER + "2024-01-10,A,buy,2,1\n", "import", "-", "--account", other);
    assertThat(Dibs.succeeded(run)).contains("differs only in letter case from \"" + account);
    assertThat(holdings(other)).isEqualTo("A 2/2/0");
  }

  @Test
  void gainsAreThoseOfThePeriodsSales() {
    Dibs.succeeded(
        importing(
            HEADER
                + "2023-01-10,A,buy,10,5\n2023-12-31,A,sell,1,6\n2024-01-01,A,sell,2,8\n"
                + "2024-06-01,A,withdrawal,1,\n2024-12-31,A,sell,1,4\n2025-01-01,A,sell,1,9\n"));
    assertThat(Dibs.onShared().ok("gains", "--account", account, "--year", "2024"))
        .containsPattern("TOKEN +SOLD +PROCEEDS +COST +GAIN\\RA +3 +20 +15 +5");
    JsonNode reply =
        parse(run("", "gains", "--account", account, "--from", "2025-01-01", "--json").out());
    assertThat(text(reply.path("gains").path(0), "gain")).isEqualTo("4");
    assertThat(run("", "gains", "--account", account, "--to", "2023-12-30").out())
        .contains("No gains.");
    assertThat(run("", "gains", "--year", "2024", "--to", "2024-05-01").exitCode()).isEqualTo(2);
  }

  @Test
  void theRecipeForAMoveDoesWhatItsPageSays(@TempDir Path folder) throws IOException {
    String page = Files.readString(Path.of("docs/guides/import.md"));
    String recipe = page.split("\n## Recipe: a move")[1].split("\n## ")[0];
    Path file = Files.writeString(folder.resolve("broker.csv"), block(recipe, "csv"));
    String script =
        block(recipe, "sh").replace("exchange", account).replace("wallet", account + "-wallet");
    for (String line : script.lines().toList()) {
      String[] commandAndOutput = (line + " # ").split(" # ", -1);
      String[] arguments =
          Pattern.compile("'[^']*'|\\S+")
              .matcher(commandAndOutput[0])
              .results()
              .skip(1)
              .map(word -> word.group().replace("'", "").replace("broker.csv", file.toString()))
              .toArray(String[]::new);
      assertThat(Dibs.succeeded(run("", arguments))).as(line).contains(commandAndOutput[1]);
    }
    assertThat(holdings(account)).isEqualTo("LTC 6/483/0");
    assertThat(holdings(account + "-wallet")).isEqualTo("LTC 4/322/0");
  }

  private static String block(String markdown, String language) {
    return markdown.split("```" + language + "\n")[1].split("```")[0];
  }

  private Run importing(String csv, String... flags) {
    List<String> arguments = new ArrayList<>(List.of("import", "-", "--account", account));
    arguments.addAll(List.of(flags));
    return run(csv, arguments.toArray(String[]::new));
  }

  private static Run run(String input, String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.addAll(List.of("--url", Shared.a().url()));
    return InProcess.run(input.getBytes(UTF_8), all.toArray(String[]::new));
  }

  private void post(String date, String side, String quantity, Object... more) {
    ObjectNode request =
        obj(
            "account",
            account,
            "token",
            "BTC-USD",
            "date",
            date,
            "side",
            side,
            "quantity",
            quantity);
    Shared.a().call("post-transaction", request.<ObjectNode>setAll(obj(more)));
  }

  private static List<JsonNode> journal(String name) {
    return list(Shared.a().call("list-transactions", "account", name).path("transactions")).stream()
        .<JsonNode>map(t -> ((ObjectNode) t).remove(List.of("id", "account", "key", "postedAt")))
        .toList();
  }

  private static JsonNode balance(String name) {
    return ((ObjectNode) Shared.a().call("get-balance", "account", name, "token", "BTC-USD"))
        .remove(List.of("account"));
  }

  private static String holdings(String name) {
    return list(Shared.a().call("list-balances", "account", name).path("balances")).stream()
        .map(
            b ->
                "%s %s/%s/%s"
                    .formatted(
                        text(b, "token"),
                        text(b, "amount"),
                        text(b, "cost"),
                        text(b, "realizedGain")))
        .collect(Collectors.joining(", "));
  }
}
