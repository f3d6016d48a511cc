package dev.dibs.cli.csv;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;
import static dev.dibs.cli.output.Terminal.count;
import static dev.dibs.cli.output.Terminal.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.csv.plan.Trade;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Sheet;
import dev.dibs.cli.output.Table;
import dev.dibs.cli.output.Terminal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an import read and did, for people and for scripts. */
public final class ImportReport {
  private static final int PREVIEWED_TRADES = 10;
  private static final int KEPT_SKIPS = 1000;
  private static final int SHOWN = 20;

  private final Sheet sheet;
  private final List<JsonNode> preview = new ArrayList<>();
  private final List<JsonNode> skips = new ArrayList<>();
  private final List<JsonNode> positions = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final Map<String, String> tokenOfLetters = new HashMap<>();
  private long trades;
  private long planned;
  private long posted;
  private long skipped;

  ImportReport(Sheet sheet) {
    this.sheet = sheet;
  }

  public void note(String text) {
    notes.add(text);
  }

  void skipped(long row, String what) {
    if (skipped++ < KEPT_SKIPS) {
      skips.add(object("row", row, "text", Terminal.shorten(what, 60)));
    }
  }

  /** Counts a trade, which is null if the ledger has it already. */
  void planned(@Nullable Trade trade) {
    trades++;
    if (trade != null && planned++ < PREVIEWED_TRADES) {
      preview.add(object("row", trade.row()).setAll(trade.toRequest()));
    }
  }

  void position(JsonNode summary) {
    positions.add(summary);
    String token = text(summary, "token");
    String other = tokenOfLetters.putIfAbsent(String.join("", Cells.words(token)), token);
    if (other != null && !other.equalsIgnoreCase(token) && notes.size() < SHOWN) {
      note(quote(other) + " and " + quote(token) + " look alike, but are different tokens.");
    }
  }

  void posted(int created) {
    posted += created;
  }

  long postedSoFar() {
    return posted;
  }

  public JsonNode toJson(boolean dryRun) {
    ObjectNode columns = object();
    for (Field field : Field.values()) {
      if (sheet.header().has(field)) {
        columns.put(field.label(), titles(sheet.header().columnsOf(field), " + "));
      }
    }
    long added = dryRun ? planned : posted;
    return object(
        "dryRun", dryRun,
        "trades", trades,
        "new", added,
        "posted", posted,
        "alreadyPresent", trades - added,
        "skipped", skipped,
        "skippedRows", skips,
        "columns", columns,
        "ignoredColumns", sheet.header().unused().stream().map(Column::title).toList(),
        "positions", positions,
        "preview", dryRun ? preview : null,
        "notes", notes);
  }

  public String toText(boolean dryRun) {
    List<String> parts = new ArrayList<>(List.of(columnsText(toJson(dryRun).path("columns"))));
    if (dryRun && !preview.isEmpty()) {
      parts.add(previewText());
    }
    if (!positions.isEmpty()) {
      parts.add(positionsText());
    }
    if (skipped > 0) {
      parts.add(skipsText());
    }
    parts.addAll(notes);
    long added = dryRun ? planned : posted;
    String present = added == trades ? "" : "; " + (trades - added) + " already in the ledger";
    parts.add(
        dryRun
            ? "Would post " + count(added, "trade") + present + ". Nothing was posted."
            : "Posted " + count(added, "trade") + present + ".");
    return String.join("\n\n", parts);
  }

  private String columnsText(JsonNode columns) {
    String used =
        columns.properties().stream()
            .map(column -> column.getKey() + "=" + column.getValue().asText())
            .collect(Collectors.joining(", "));
    List<Column> unused = sheet.header().unused();
    return "Columns: "
        + Terminal.printable(used)
        + (unused.isEmpty() ? "" : "\nIgnored: " + Terminal.printable(titles(unused, ", ")));
  }

  private String previewText() {
    Table table =
        new Table(">ROW", "DATE", "TOKEN", "SIDE", ">QUANTITY", ">PRICE", ">FEE", ">LOCAL PRICE");
    for (JsonNode trade : preview) {
      table.addFields(
          trade, "row", "date", "token", "side", "quantity", "unitPrice", "fee", "localUnitPrice");
    }
    return table.render() + more(planned - preview.size());
  }

  private String positionsText() {
    Table table = new Table("ACCOUNT", "TOKEN", ">NEW BUYS", ">NEW SALES", "LATEST", ">AMOUNT");
    positions.stream()
        .limit(SHOWN)
        .forEach(p -> table.addFields(p, "account", "token", "buys", "sales", "latest", "amount"));
    return table.render() + more(positions.size() - SHOWN);
  }

  private String skipsText() {
    return "Skipped %s:\n%s%s"
        .formatted(
            count(skipped, "row")
                + (skipped == 1 ? " that is not a trade" : " that are not trades"),
            skips.stream()
                .limit(SHOWN)
                .map(
                    skip ->
                        "  row "
                            + text(skip, "row")
                            + ": "
                            + Terminal.printable(text(skip, "text")))
                .collect(Collectors.joining("\n")),
            more(skipped - SHOWN));
  }

  private static String more(long left) {
    return left > 0 ? "\n  and " + left + " more" : "";
  }

  private static String titles(List<Column> columns, String between) {
    return columns.stream().map(Column::title).collect(Collectors.joining(between));
  }
}
