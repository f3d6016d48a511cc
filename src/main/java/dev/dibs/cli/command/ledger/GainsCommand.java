package dev.dibs.cli.command.ledger;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Table;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "gains",
    description = "Show what an account's sales fetched, cost and gained, for each token.",
    footer = {
      "  dibs gains --year 2025",
      "  dibs gains --account pension --from 2025-04-06 --to 2026-04-05"
    })
public final class GainsCommand implements Subcommand {
  private static final List<String> FIELDS =
      List.of(
          "token",
          "quantity",
          "proceeds",
          "cost",
          "gain",
          "currency",
          "localProceeds",
          "localCost",
          "localGain",
          "localCurrency");

  @Option(names = "--account", paramLabel = "NAME", description = "Default: 'default'.")
  @Nullable String account;

  @Option(names = "--from", paramLabel = "YYYY-MM-DD", description = "The first day that counts.")
  @Nullable String from;

  @Option(names = "--to", paramLabel = "YYYY-MM-DD", description = "The last day that counts.")
  @Nullable String to;

  @Option(names = "--year", paramLabel = "YYYY", description = "From 1 January to 31 December.")
  @Nullable Integer year;

  private final Session session;

  public GainsCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() {
    List<JsonNode> gains = new ArrayList<>();
    session.client().forEach("list-gains", request(), "gains", gains::add);
    session.showList(
        object("gains", gains, "more", false),
        "gains",
        new Table(
            "TOKEN",
            ">SOLD",
            ">PROCEEDS",
            ">COST",
            ">GAIN",
            "CURRENCY",
            ">LOCAL PROCEEDS",
            ">LOCAL COST",
            ">LOCAL GAIN",
            "LOCAL CURRENCY"),
        gain -> FIELDS.stream().map(field -> text(gain, field)).toArray(String[]::new));
  }

  private ObjectNode request() {
    if (year == null) {
      return object("account", account, "from", from, "to", to);
    } else if (from != null || to != null) {
      throw Failure.badInput("give --year, or --from and --to, not both");
    } else if (year < 1000 || year > 9999) {
      throw Failure.badInput("--year takes four digits, as in 2025");
    }
    return object(
        "account", account, "from", LocalDate.of(year, 1, 1), "to", LocalDate.of(year, 12, 31));
  }
}
