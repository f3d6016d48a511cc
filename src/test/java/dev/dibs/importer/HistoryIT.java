package dev.dibs.importer;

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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Totals, withdrawals, splits, backdating and corrections, from a file to the real ledger. */
class HistoryIT {
  private static final String HEADER = "date,token,side,quantity,price\n";

  private final String account = Shared.name("account");

  @ParameterizedTest
  @MethodSource({"dev.dibs.importer.Case#all", "dev.dibs.importer.Pitfalls#all"})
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
    post("2024-01-15", "split", "6");
    post("2024-01-15", "split", "-1");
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

    assertThat(csv.lines().findFirst().orElseThrow()).contains(",key,total,local_total,reason,");
    assertThat(journal(elsewhere)).isEqualTo(journal(account)).hasSize(6);
    assertThat(text(journal(elsewhere).get(3), "reason")).isEqualTo("=late, \"very\"");
    assertThat(balance(elsewhere)).isEqualTo(balance(account));
  }

  @Test
  void anExportCarriesCurrenciesRatiosMemosAndTransfers() {
    String wallet = account + "-wallet";
    post(
        "2024-01-10",
        "buy",
        "9",
        "total",
        "100",
        "localTotal",
        "90",
        "currency",
        "usd",
        "localCurrency",
        "EUR",
        "memo",
        "=a, \"b\"\nc");
    post("2024-02-10", "split", null, "ratio", "3:2");
    transfer(account, "BTC-USD", account, "NEW", "4.5", "9");
    post("2024-03-10", "buy", "1", "total", "50", "localTotal", "45");
    transfer(account, "BTC-USD", wallet, "BTC-USD", "5", "4.9");
    transfer(account, "NEW", account, "BTC-USD", "3", "1");
    Dibs dibs = Dibs.onShared();
    String own = dibs.ok("export", "--account", account);
    String arrived = dibs.ok("export", "--account", wallet);
    String copy = Shared.name("account");

    assertThat(Dibs.succeeded(run(own, "import", "-"))).contains("Posted 0 trades");
    assertThat(Dibs.succeeded(run(arrived, "import", "-"))).contains("Posted 0 trades");
    Dibs.succeeded(run(own, "import", "-", "--account", copy));
    Dibs.succeeded(run(arrived, "import", "-", "--account", copy + "-wallet"));

    assertThat(Dibs.succeeded(run(own, "import", "-", "--account", copy))).contains("Posted 0");
    assertThat(holdings(copy)).isEqualTo(holdings(account));
    assertThat(holdings(copy + "-wallet")).isEqualTo(holdings(wallet));
    assertThat(balance(copy)).isEqualTo(balance(account));
    assertThat(balance(copy + "-wallet")).isEqualTo(balance(wallet));
    assertThat(journal(copy))
        .extracting(
            t ->
                (text(t, "side") + " " + t.path("ratio").asText() + t.path("memo").asText())
                    .strip())
        .containsExactlyInAnyOrder(
            "buy =a, \"b\"\nc",
            "split 3:2",
            "transfer_out moved",
            "transfer_in moved",
            "buy",
            "withdrawal moved",
            "transfer_out moved",
            "transfer_in moved");
  }

  @Test
  void aTradeThatWasDatedInUtcMovesToItsDayThoughLaterSalesDrawOnIt() {
    String csv =
        HEADER
            + "2023-12-30T21:00-05:00,A,buy,2,100\n2023-12-31T20:30-05:00,A,sell,1,150\n2024-02-01T10:00-05:00,A,sell,1,110\n";
    Dibs.succeeded(importing(csv, "--time-zone", "UTC"));

    assertThat(importing(csv).err()).contains("date (2024-01-01, not 2023-12-31)", "--correct");
    Dibs.succeeded(importing(csv, "--correct", "as written"));

    assertThat(Dibs.succeeded(importing(csv))).contains("Posted 0 trades");
    assertThat(holdings(account)).isEqualTo("A 0/0/60");
    assertThat(run("", "gains", "--account", account, "--year", "2023").out())
        .containsPattern("A +1 +150 +100 +50");
  }

  @Test
  void theOpeningsThatAShortfallOffersLetTheFileIn() {
    String csv =
        HEADER + "2024-01-10,A,sell,2,€6\n2024-01-11,B's,sell,1,€5\n2024-01-12,A,sell,3,€6\n";

    List<String> calls =
        importing(csv).err().lines().filter(line -> line.contains("dibs call")).toList();
    for (String call : calls) {
      String json = call.substring(call.indexOf('{'), call.length() - 1).replace("'\\''", "'");
      Shared.a().call("post-transaction", parse(json.replace("COST", "4")));
    }
    Dibs.succeeded(importing(csv));

    assertThat(holdings(account)).isEqualTo("A 0/0/26, B's 0/0/1");
  }

  private static void transfer(
      String from, String token, String to, String newToken, String quantity, String received) {
    ObjectNode ends =
        obj(
            "from",
            obj("account", from, "token", token),
            "to",
            obj("account", to, "token", newToken));
    Shared.a()
        .call(
            "post-transfer",
            ends.put("quantity", quantity)
                .put("received", received)
                .put("date", "2024-03-10")
                .put("memo", "moved"));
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
    Dibs.succeeded(importing(csv, "--column", "total="));
    assertThat(importing(csv).err()).contains("unitPrice (33.33, not none)", "--correct");
    Dibs.succeeded(importing(csv, "--correct", "exact"));
    assertThat(Dibs.succeeded(importing(csv))).contains("Posted 0");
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

  @ParameterizedTest
  @CsvSource({"a broker's export,ACME 1500/2250/748.5", "a format of your own,NOKIA 160/505/2.5"})
  void aRecipeDoesWhatItsPageSays(String title, String held, @TempDir Path folder)
      throws IOException {
    String page = Files.readString(Path.of("docs/guides/import.md"));
    String recipe = page.split("\n## Recipe: " + title)[1].split("\n## ")[0];
    Files.writeString(folder.resolve("broker.csv"), block(recipe, "csv"));
    if (recipe.contains("```ini")) {
      Files.writeString(folder.resolve("broker.format"), block(recipe, "ini"));
    }

    for (String line : block(recipe, "sh").replace("savings", account).lines().toList()) {
      String[] commandAndOutput = (line + " # ").split(" # ", -1);
      String[] arguments =
          Stream.of(commandAndOutput[0].split(" +"))
              .skip(1)
              .map(word -> word.startsWith("broker.") ? folder.resolve(word).toString() : word)
              .toArray(String[]::new);
      assertThat(Dibs.succeeded(run("", arguments))).as(line).contains(commandAndOutput[1]);
    }

    assertThat(holdings(account)).isEqualTo(held);
  }

  @Test
  void theReceiversOwnExportOfAnImportedTransferAddsNothing() {
    String wallet = account + "-wallet";
    post("2024-01-10", "buy", "3", "total", "90");
    transfer(account, "BTC-USD", wallet, "BTC-USD", "1", "1");
    String sender = Dibs.succeeded(run("", "export", "--account", account));
    String receiver = Dibs.succeeded(run("", "export", "--account", wallet));

    String key = receiver.replaceFirst("(?s).*,(dibs-[^,]+),.*", "$1");
    assertThat(sender.lines().toList().get(2)).contains(",withdrawal,", "," + key + ",");
    assertThat(Dibs.succeeded(run(receiver, "import", "-"))).contains("Posted 0 trades");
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
