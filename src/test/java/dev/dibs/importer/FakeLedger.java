package dev.dibs.importer;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.input.TextFile;
import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Terminal;
import dev.dibs.importer.format.FormatOptions;
import dev.dibs.importer.guess.Guess;
import dev.dibs.importer.post.ImportPlan;
import dev.dibs.importer.post.Journal;
import dev.dibs.importer.post.PostOptions;
import dev.dibs.importer.post.Poster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Plans imports against a journal in memory, so that the reader can be tested with no server. */
final class FakeLedger implements Journal {
  final List<ObjectNode> transactions = new ArrayList<>();
  private final List<String> posted = new ArrayList<>();
  JsonNode report = obj();
  int journalReads;

  /** Those of the command. */
  static final class Flags {
    @Mixin FormatOptions reading = new FormatOptions();
    @Mixin PostOptions posting = new PostOptions();

    @Option(names = "--encoding")
    Charset encoding = UTF_8;

    static Flags of(String... flags) {
      Flags parsed = new Flags();
      new CommandLine(parsed).setCaseInsensitiveEnumValuesAllowed(true).parseArgs(flags);
      return parsed;
    }
  }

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
    Flags parsed = Flags.of(flags);
    posted.clear();
    try (TextFile file = TextFile.open("-", new ByteArrayInputStream(csv), parsed.encoding);
        ImportPlan plan = new ImportPlan(file, parsed.reading, parsed.posting, this)) {
      PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream());
      new Poster(plan, this)
          .post(new Terminal(InputStream.nullInputStream(), nowhere, nowhere, false));
      report = plan.report().toJson(true);
      return List.copyOf(posted);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The format that the text would be read by, as --print-format gives it. */
  static String formatOf(String csv, String... flags) throws IOException {
    try (TextFile file = TextFile.open("-", new ByteArrayInputStream(csv.getBytes(UTF_8)), UTF_8)) {
      return Guess.of(file, Flags.of(flags).reading).format().toText(true);
    }
  }

  @Override
  public synchronized JsonNode write(String function, JsonNode request) {
    ObjectNode reply = obj("created", true);
    if (function.equals("correct-transaction")) {
      correct((ObjectNode) request);
    } else if (function.equals("post-transfer")) {
      ObjectNode out = sideOf(request, "from", "transfer_out", "quantity");
      ObjectNode in = sideOf(request, "to", "transfer_in", "received");
      posted.add(post(out) + " to " + post(in));
    }
    for (JsonNode transaction : request.path("transactions")) {
      posted.add(post((ObjectNode) transaction));
      reply.withArray("transactions").add(obj("created", true));
    }
    return reply;
  }

  private static ObjectNode sideOf(JsonNode transfer, String end, String side, String quantity) {
    ObjectNode one = ((ObjectNode) transfer.path(end)).deepCopy().put("side", side);
    return one.setAll(
        obj(
            "quantity",
            text(transfer, quantity),
            "date",
            text(transfer, "date"),
            "key",
            text(transfer, "key")));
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

  /** Each position as "token amount/cost/gain", in the order of tokens. */
  String holdings() {
    Map<String, BigDecimal[]> books = new TreeMap<>();
    BigDecimal released = BigDecimal.ZERO;
    for (JsonNode transaction :
        transactions.stream().sorted(Comparator.comparing(t -> text(t, "date"))).toList()) {
      BigDecimal[] held =
          books.computeIfAbsent(
              text(transaction, "token"),
              token -> new BigDecimal[] {BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO});
      BigDecimal quantity = number(transaction, "quantity");
      BigDecimal fee = number(transaction, "fee");
      BigDecimal worth =
          number(transaction, "total").add(quantity.multiply(number(transaction, "unitPrice")));
      String side = text(transaction, "side");
      if (transaction.path("voided").asBoolean()) {
        continue;
      } else if (transaction.has("ratio")) {
        String[] ratio = text(transaction, "ratio").split(":");
        BigDecimal after =
            held[0]
                .multiply(new BigDecimal(ratio[0]))
                .divide(new BigDecimal(ratio[1]), MathContext.DECIMAL128);
        ((ObjectNode) transaction).put("quantity", after.subtract(held[0]).toPlainString());
        held[0] = after;
      } else if (List.of("buy", "split", "transfer_in").contains(side)) {
        held[0] = held[0].add(quantity);
        held[1] = held[1].add(side.equals("transfer_in") ? released : worth.add(fee));
      } else {
        assertThat(held[0]).as("held before %s", transaction).isGreaterThanOrEqualTo(quantity);
        released = held[1].multiply(quantity).divide(held[0], MathContext.DECIMAL128);
        held[2] =
            side.equals("sell") ? held[2].add(worth).subtract(fee).subtract(released) : held[2];
        held[0] = held[0].subtract(quantity);
        held[1] = held[1].subtract(released);
      }
    }
    return books.entrySet().stream()
        .map(
            book ->
                Stream.of(book.getValue())
                    .map(
                        n ->
                            n.setScale(18, RoundingMode.HALF_UP)
                                .stripTrailingZeros()
                                .toPlainString())
                    .collect(Collectors.joining("/", book.getKey() + " ", "")))
        .collect(Collectors.joining(", "));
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
    journalReads += token == null ? 0 : 1;
    transactions.stream()
        .filter(t -> text(t, "account").equals(account))
        .filter(t -> token == null || text(t, "token").equals(token))
        .sorted(Comparator.comparing(t -> text(t, "date")))
        .forEach(visitor);
  }
}
