package dev.dibs.cli.command.ledger;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.output.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "balances",
    description = "Show what an account holds, at what cost, and what it has gained.",
    footer = {"  dibs balances", "  dibs balances --account pension --date 2025-12-31"})
public final class BalancesCommand implements Subcommand {
  private static final List<String> FIELDS =
      List.of(
          "token",
          "date",
          "amount",
          "meanPrice",
          "cost",
          "realizedGain",
          "currency",
          "localMeanPrice",
          "localCost",
          "localRealizedGain",
          "localCurrency");

  @Option(names = "--account", paramLabel = "NAME", description = "Default: 'default'.")
  @Nullable String account;

  @Option(names = "--date", paramLabel = "YYYY-MM-DD", description = "As of the end of this day.")
  @Nullable String date;

  private final Session session;

  public BalancesCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() {
    ObjectNode request = object("account", account, "date", date);
    session.showList(
        session.list("list-balances", request, "balances", Integer.MAX_VALUE),
        "balances",
        new Table(
            "TOKEN",
            "DATE",
            ">AMOUNT",
            ">MEAN PRICE",
            ">COST",
            ">GAIN",
            "CURRENCY",
            ">LOCAL MEAN",
            ">LOCAL COST",
            ">LOCAL GAIN",
            "LOCAL CURRENCY"),
        balance -> FIELDS.stream().map(field -> text(balance, field)).toArray(String[]::new));
  }
}
