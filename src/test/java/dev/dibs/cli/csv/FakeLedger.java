package dev.dibs.cli.csv;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.csv.plan.Journal;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.input.TextFile;
import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Plans imports against a journal in memory, so that the reader can be tested with no server. */
final class FakeLedger implements Journal {
  final List<ObjectNode> transactions = new ArrayList<>();
  JsonNode report = obj();

  /** The trades that a new ledger gets from the text. */
  static List<String> read(String csv, String... flags) {
    return new FakeLedger().importing(csv, flags);
  }

  /** Why a new ledger refuses the text. */
  static String refusal(String csv, String... flags) {
    return new FakeLedger().refusing(csv, flags);
  }

  /** Posts the new trades, and returns each as "date token side quantity price fee". */
  List<String> importing(String csv, String... flags) {
    return importing(csv.getBytes(UTF_8), flags);
  }

  List<String> importing(byte[] csv, String... flags) {
    ImportOptions options = new ImportOptions();
    new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true).parseArgs(flags);
    List<String> posted = new ArrayList<>();
    try (TextFile file =
            TextFile.open(
                "-", new ByteArrayInputStream(csv), List.of(UTF_8, TextFile.WINDOWS_1252));
        ImportPlan plan = ImportPlan.of(file, options, this)) {
      plan.forEachBatch(batch -> batch.forEach(trade -> posted.add(post(trade.toRequest()))));
      report = plan.report().toJson(true);
      return posted;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String refusing(String csv, String... flags) {
    Failure failure = catchThrowableOfType(Failure.class, () -> importing(csv, flags));
    assertThat(failure).as("a refusal of %s", csv).isNotNull();
    assertThat(failure.exit()).isEqualTo(Exit.BAD_INPUT);
    return failure.reason();
  }

  String post(ObjectNode transaction) {
    transactions.add(transaction.put("id", Integer.toString(transactions.size() + 1)));
    return Stream.of("date", "token", "side", "quantity", "unitPrice", "fee")
        .map(field -> transaction.path(field).asText())
        .collect(Collectors.joining(" "));
  }

  @Override
  public List<String> tokensOf(String account) {
    List<String> tokens = new ArrayList<>();
    forEachTransaction(account, null, transaction -> tokens.add(text(transaction, "token")));
    return tokens;
  }

  @Override
  public void forEachTransaction(String account, String token, Consumer<JsonNode> visitor) {
    transactions.stream()
        .filter(t -> text(t, "account").equals(account))
        .filter(t -> token == null || text(t, "token").equals(token))
        .forEach(visitor);
  }
}
