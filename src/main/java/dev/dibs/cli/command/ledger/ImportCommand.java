package dev.dibs.cli.command.ledger;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.input.TextFile;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Table;
import dev.dibs.importer.Ledger;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.format.FormatOptions;
import dev.dibs.importer.format.Formats;
import dev.dibs.importer.guess.Guess;
import dev.dibs.importer.post.ImportPlan;
import dev.dibs.importer.post.PostOptions;
import dev.dibs.importer.post.Poster;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Post the trades in a CSV file to the ledger.",
      "The whole file is checked first, and importing it again adds nothing twice. A format says what"
          + " the file means. With none, the file must prove a guess, or the import stops and offers it."
    },
    footer = {
      "  dibs import trades.csv --dry-run",
      "  dibs import broker.csv --account pension --date-order dmy --decimal comma",
      "  dibs import exchange.csv --cash USDT --backdate 'second exchange'",
      "  dibs import odd.csv --print-format > odd.format",
      "  dibs import odd.csv --format odd.format"
    })
public final class ImportCommand implements Subcommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "The CSV file; - is standard input.")
  String file = "";

  @Option(names = "--dry-run", description = "Check the file and show what it would post.")
  boolean dryRun;

  @Option(
      names = "--print-format",
      description =
          "Print the format that would be used, with what is open marked, and post nothing.")
  boolean printFormat;

  @Option(names = "--list-formats", description = "List the formats that come with Dibs.")
  boolean listFormats;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Default: UTF-8, or UTF-16 with its byte-order mark.")
  Charset encoding = UTF_8;

  @Mixin FormatOptions reading = new FormatOptions();
  @Mixin PostOptions posting = new PostOptions();

  @Override
  public void run(Session session) throws IOException {
    if (listFormats) {
      list(session);
      return;
    } else if (file.isEmpty()) {
      throw Failure.badInput("name the FILE to import, or - for standard input");
    }
    try (TextFile text = TextFile.open(file, session.terminal().in(), encoding)) {
      if (printFormat) {
        Format format = Guess.of(text, reading).format();
        session.show(
            object("format", format.toText(true), "open", format.open().size()),
            format.toText(true));
      } else {
        post(session, text);
      }
    }
  }

  private void post(Session session, TextFile text) throws IOException {
    Ledger ledger = new Ledger(session.client());
    String unreadable = whyUnreadable(session);
    try (ImportPlan plan =
        new ImportPlan(text, reading, posting, unreadable == null ? ledger : null)) {
      if (unreadable != null) {
        plan.report().warn("The file was not checked against the ledger: " + unreadable);
      }
      if (!dryRun) {
        new Poster(plan, ledger).post(session.terminal());
      }
      session.show(plan.report().toJson(dryRun), plan.report().toText(dryRun));
    }
  }

  private void list(Session session) {
    List<ObjectNode> formats =
        Formats.shipped().stream()
            .map(f -> object("name", f.name(), "about", f.value("about")))
            .toList();
    Table table = new Table("FORMAT", "FOR");
    formats.forEach(format -> table.addFields(format, "name", "about"));
    session.show(object("formats", formats), table.render());
  }

  /** A key that may post need not be one that may read, and a dry run needs no server at all. */
  private @Nullable String whyUnreadable(Session session) {
    try {
      session.client().call("list-accounts", object("limit", 1));
      return null;
    } catch (CallFailure failure) {
      if (failure.code().equals("forbidden") || (dryRun && failure.isPassing())) {
        return failure.reason();
      }
      throw failure;
    }
  }
}
