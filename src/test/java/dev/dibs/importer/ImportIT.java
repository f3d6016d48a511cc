package dev.dibs.importer;

import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.parse;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.Dibs;
import dev.dibs.cli.LossyProxy;
import dev.dibs.testing.Shared;
import dev.dibs.testing.process.Program.Run;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportIT {
  private static final String HEADER = "date,token,side,quantity,price\n";

  private final Dibs dibs = Dibs.onShared();
  private final String account = Shared.name("account");
  @TempDir Path folder;

  @Test
  void aBrokersFileGivesTheRightBalancesOnce() throws IOException {
    String text =
        """
        Relevé des opérations

        Timestamp;Type;Asset;Qty;Price;Fees
        25.03.2024;Sold;Café;-500;3,00 €;1,50 €
        25.03.2024;Bought;Café;1.000;2,00 €;
        01.03.2024;Deposit;EUR;5.000;;
        02.02.2024;BUY;Café;500;1,00 €;0
        02.02.2024;BUY;Café;500;1,00 €;0
        """;
    Path excel =
        Files.write(folder.resolve("a.csv"), text.getBytes(Charset.forName("windows-1252")));
    Path unicode =
        Files.write(
            folder.resolve("b.txt"), ("\uFEFF" + text.replace(';', '\t')).getBytes(UTF_16LE));

    assertThat(
            dibs.ok(
                "import",
                excel.toString(),
                "--account",
                account,
                "--encoding",
                "windows-1252",
                "--dry-run"))
        .contains("Would post 4 trades");
    assertThat(balances(account)).isEmpty();
    assertThat(
            dibs.ok("import", excel.toString(), "--account", account, "--encoding", "windows-1252"))
        .contains("row 6: Deposit", "Posted 4 trades.");
    assertThat(
            dibs.ok(
                "import",
                unicode.toString(),
                "--account",
                account,
                "--date-order",
                "dmy",
                "--time-zone",
                "Europe/Paris"))
        .contains("Posted 0 trades; 4 already in the ledger.");

    assertThat(balances(account)).containsExactly("Café 1500 1.5 748.5");
    assertThat(dibs.ok("balances", "--account", account))
        .containsPattern("Café +2024-03-25 +1500 +1.5 +2250 +748.5");
  }

  @Test
  void aFaultOnTheLastRowMeansThatNothingIsPosted() {
    String file = HEADER + "2024-01-15,A,buy,1,1\n".repeat(1500) + "2024-01-16,A,sell,1501,1\n";
    Run run = dibs.program().input(file).run("import", "-", "--account", account);
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("row 1502", "only 1500 are held");
    assertThat(balances(account)).isEmpty();
  }

  @Test
  void anImportThatWasKilledOrLostAReplyAddsNothingTwice() throws Exception {
    String file =
        Files.writeString(folder.resolve("t.csv"), HEADER + "2024-01-15,A,buy,1,2\n".repeat(2500))
            .toString();
    try (LossyProxy proxy =
            new LossyProxy(
                Shared.a(), (function, number) -> function.startsWith("post") && number > 1);
        var killed = proxy.dibs().start(folder, "import", file, "--account", account)) {
      eventually().until(() -> proxy.callsTo("post-transaction-batch") >= 3);
      killed.process().destroyForcibly().waitFor();
    }
    assertThat(balances(account)).containsExactly("A 2000 2 0");

    JsonNode report = parse(dibs.ok("import", file, "--account", account, "--json"));

    assertThat(report.path("posted").asInt()).isEqualTo(500);
    assertThat(balances(account)).containsExactly("A 2500 2 0");
  }

  @Test
  void anExportImportsAgainHereAndElsewhere() throws IOException {
    post(
        "=HYPERLINK(\"x\")",
        "buy",
        "1.000000000000000001",
        "localUnitPrice",
        "3",
        "localFee",
        "0.5");
    post("007", "buy", "2.125");
    post("007", "buy", "2.125");
    String voided = post("007", "buy", "100");
    String corrected = post("007", "sell", "1", "key", "+k");
    Shared.a().call("correct-transaction", "id", voided, "reason", "twice", "void", true);
    Shared.a().call("correct-transaction", "id", corrected, "reason", "typo", "unitPrice", "9");
    List<String> before = balances(account);
    String file = folder.resolve("export.csv").toString();
    String elsewhere = Shared.name("account");

    assertThat(dibs.ok("export", "--account", account, "-o", file)).contains("Wrote 4 trades");
    assertThat(Files.readString(Path.of(file)))
        .contains("\"'=HYPERLINK(\"\"x\"\")\"", ",'007,", ",'+k");
    assertThat(dibs.ok("import", file)).contains("Posted 0 trades; 4 already");
    assertThat(dibs.ok("import", file, "--account", elsewhere)).contains("Posted 4 trades.");

    assertThat(balances(account)).hasSize(2).isEqualTo(before).isEqualTo(balances(elsewhere));
    assertThat(
            text(
                Shared.a().call("get-balance", "account", elsewhere, "token", "=HYPERLINK(\"x\")"),
                "localCost"))
        .isEqualTo("3.500000000000000003");
  }

  /** Held in memory, these trades alone would take over 80 MB. */
  @Test
  void aLongFileIsCheckedInASmallHeap() throws IOException {
    StringBuilder rows = new StringBuilder(HEADER);
    for (int i = 200_000; i > 0; i--) {
      rows.append(1_700_000_000 + i)
          .append(",T")
          .append(i % 7)
          .append(",buy,0.5,")
          .append(i)
          .append('\n');
    }
    Path file = Files.writeString(folder.resolve("long.csv"), rows);
    Run run =
        dibs.program()
            .flag("-Xmx64m")
            .run("import", file.toString(), "--account", account, "--dry-run");
    assertThat(Dibs.succeeded(run)).contains("Would post 200,000 trades");
  }

  private String post(String token, String side, String quantity, Object... more) {
    ObjectNode request =
        obj(
            "account",
            account,
            "token",
            token,
            "side",
            side,
            "quantity",
            quantity,
            "unitPrice",
            "2",
            "fee",
            "0.1");
    return text(Shared.a().call("post-transaction", request.<ObjectNode>setAll(obj(more))), "id");
  }

  private static List<String> balances(String name) {
    return list(Shared.a().call("list-balances", "account", name).path("balances")).stream()
        .map(
            b ->
                String.join(
                    " ",
                    text(b, "token"),
                    text(b, "amount"),
                    text(b, "meanPrice"),
                    text(b, "realizedGain")))
        .toList();
  }
}
