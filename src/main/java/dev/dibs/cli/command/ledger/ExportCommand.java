package dev.dibs.cli.command.ledger;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.Terminal.count;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.input.ScratchFile;
import dev.dibs.cli.output.Failure;
import dev.dibs.importer.Exporter;
import dev.dibs.importer.Ledger;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = "Write the ledger's trades as CSV that a spreadsheet opens and import reads.",
    footer = {"  dibs export > trades.csv", "  dibs export --account pension -o pension.csv"})
public final class ExportCommand implements Subcommand {
  @Option(names = "--account", paramLabel = "NAME", description = "Default: every account.")
  @Nullable String account;

  @Option(names = "--token", paramLabel = "NAME", description = "Default: every token.")
  @Nullable String token;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Written once the export is whole. Default: standard output.")
  String output = "-";

  @Option(names = "--no-bom", description = "Leave out the byte-order mark that Excel needs.")
  boolean noByteOrderMark;

  @Override
  public void run(Session session) throws IOException {
    if (session.json && output.equals("-")) {
      throw Failure.badInput("export writes CSV. For JSON, use: dibs call list-transactions");
    }
    // Half an export looks like a whole one, so nothing goes out until all of it has been read.
    try (ScratchFile csv = new ScratchFile()) {
      Writer writer = new BufferedWriter(new OutputStreamWriter(csv.out(), UTF_8));
      Exporter exporter = new Exporter(writer, !noByteOrderMark);
      long written = exporter.export(new Ledger(session.client()), account, token);
      if (output.equals("-")) {
        csv.readFrom(0).transferTo(session.terminal().out());
        return;
      }
      try (OutputStream file = Files.newOutputStream(Path.of(output))) {
        csv.readFrom(0).transferTo(file);
      }
      session.show(
          object("trades", written, "file", output),
          "Wrote " + count(written, "trade") + " to " + output + ".");
    }
  }
}
