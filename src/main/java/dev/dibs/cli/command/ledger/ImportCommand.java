package dev.dibs.cli.command.ledger;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.csv.ImportPlan;
import dev.dibs.cli.csv.Poster;
import dev.dibs.cli.csv.plan.Ledger;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.input.TextFile;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Post the trades in a CSV file to the ledger.",
      "The whole file is checked first, and importing it again adds nothing twice. It needs columns"
          + " for the date, token, side, quantity and price or total, under any of their usual names."
    },
    footer = {
      "  dibs import trades.csv --dry-run",
      "  dibs import broker.csv --account pension --date-order dmy --decimal comma",
      "  dibs import exchange.csv --cash USDT --backdate 'second exchange'",
      "  dibs import odd.csv --column quantity=Lots --side Convert=skip"
    })
public final class ImportCommand implements Subcommand {
  @Parameters(paramLabel = "FILE", description = "The CSV file; - is standard input.")
  String file = "";

  @Option(names = "--dry-run", description = "Check the file and show what it would post.")
  boolean dryRun;

  @Mixin ImportOptions options = new ImportOptions();

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Default: UTF-8, UTF-16 or Windows-1252, whichever fits.")
  @Nullable Charset encoding;

  private final Session session;

  public ImportCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() throws IOException {
    List<Charset> charsets =
        encoding == null ? List.of(UTF_8, TextFile.WINDOWS_1252) : List.of(encoding);
    try (TextFile text = TextFile.open(file, session.terminal().in(), charsets)) {
      Ledger ledger = new Ledger(session.client());
      String unreadable = whyUnreadable();
      try (ImportPlan plan = ImportPlan.of(text, options, unreadable == null ? ledger : null)) {
        if (unreadable != null) {
          plan.report().warn("The file was not checked against the ledger: " + unreadable);
        }
        if (!dryRun) {
          new Poster(plan, ledger)
              .post(Objects.requireNonNullElse(options.correct, ""), session.terminal());
        }
        session.show(plan.report().toJson(dryRun), plan.report().toText(dryRun));
      }
    }
  }

  /** A key that may post need not be one that may read, and a dry run needs no server at all. */
  private @Nullable String whyUnreadable() {
    try {
      session.client().call("list-balances", object("limit", 1));
      return null;
    } catch (CallFailure failure) {
      if (failure.code().equals("forbidden") || (dryRun && failure.isPassing())) {
        return failure.reason();
      }
      throw failure;
    }
  }
}
