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
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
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

  /** What a new ledger holds after the text. */
  static String held(String csv, String... flags) {
    FakeLedger ledger = new FakeLedger();
    ledger.importing(csv, flags);
    return ledger.holdings();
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
      plan.corrections().forEach(correction -> correct(correction.toRequest("test")));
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
        .map(
            field ->
                field.equals("unitPrice") && transaction.has("total")
                    ? "=" + text(transaction, "total")
                    : transaction.path(field).asText())
        .collect(Collectors.joining(" "))
        .strip();
  }

  String notes() {
    return report.path("notes").toString();
  }

  private void correct(ObjectNode request) {
    ObjectNode transaction = transactions.get(request.path("id").asInt() - 1);
    if (!transaction.has("original")) {
      transaction.set("original", transaction.deepCopy());
    }
    transaction.withArray("corrections").add(obj("reason", text(request, "reason")));
    if (request.has("void")) {
      transaction.put("voided", true);
    } else {
      transaction.remove(List.of("unitPrice", "total"));
      transaction.setAll(request.deepCopy().remove(List.of("reason")));
    }
  }

  /** Each position of the default account as "token amount/cost/gain", in the order of tokens. */
  String holdings() {
    return tokensOf("default").stream()
        .distinct()
        .sorted()
        .map(this::holding)
        .collect(Collectors.joining(", "));
  }

  private String holding(String token) {
    List<JsonNode> journal = new ArrayList<>();
    forEachTransaction("default", token, journal::add);
    journal.removeIf(transaction -> transaction.path("voided").asBoolean());
    BigDecimal amount = BigDecimal.ZERO;
    BigDecimal cost = BigDecimal.ZERO;
    BigDecimal gain = BigDecimal.ZERO;
    for (JsonNode transaction : journal) {
      BigDecimal quantity = number(transaction, "quantity");
      BigDecimal fee = number(transaction, "fee");
      BigDecimal worth =
          number(transaction, "total").add(quantity.multiply(number(transaction, "unitPrice")));
      String side = text(transaction, "side");
      if (side.equals("buy") || side.equals("split")) {
        amount = amount.add(quantity);
        cost = cost.add(worth).add(fee);
      } else {
        BigDecimal released = cost.multiply(quantity).divide(amount, MathContext.DECIMAL128);
        gain = side.equals("sell") ? gain.add(worth).subtract(fee).subtract(released) : gain;
        amount = amount.subtract(quantity);
        cost = cost.subtract(released);
      }
    }
    return Stream.of(amount, cost, gain)
        .map(n -> n.setScale(18, RoundingMode.HALF_UP).stripTrailingZeros().toPlainString())
        .collect(Collectors.joining("/", token + " ", ""));
  }

  private static BigDecimal number(JsonNode transaction, String field) {
    return new BigDecimal(transaction.path(field).asText("0"));
  }

  @Override
  public void forEachAccount(Predicate<String> visitor) {
    for (String account : transactions.stream().map(t -> text(t, "account")).distinct().toList()) {
      if (!visitor.test(account)) {
        return;
      }
    }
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
        .sorted(Comparator.comparing(t -> text(t, "date")))
        .forEach(visitor);
  }
}
