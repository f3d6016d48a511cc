package dev.dibs.cli.csv;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;
import static dev.dibs.cli.output.Terminal.count;
import static dev.dibs.cli.output.Terminal.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.csv.plan.Remarks;
import dev.dibs.cli.csv.plan.Trade;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Sheet;
import dev.dibs.cli.output.Table;
import dev.dibs.cli.output.Terminal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an import read and did, for people and for scripts. */
public final class ImportReport implements Remarks {
  private static final int PREVIEWED_TRADES = 10;
  private static final int KEPT_SKIPS = 1000;
  private static final int SHOWN = 20;
  private static final int KEPT_NOTES = 50;

  private final Sheet sheet;
  private final List<JsonNode> preview = new ArrayList<>();
  private final List<JsonNode> skips = new ArrayList<>();
  private final List<JsonNode> positions = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<String, String> tokenOfLetters = new HashMap<>();
  private final Set<Column> alsoUsed = new HashSet<>();
  private long trades;
  private long planned;
  private long posted;
  private long skipped;
  private long backdated;
  private long corrections;
  private @Nullable Column sideByContent;

  ImportReport(Sheet sheet) {
    this.sheet = sheet;
    if (sheet.file().isGuessed()) {
      notes.add(
          "The file is not UTF-8, so it was read as %s. If names look garbled, give its own with --encoding."
              .formatted(sheet.file().charset().name()));
    }
  }

  @Override
  public void note(String text) {
    notes.add(notes.size() < KEPT_NOTES || notes.contains(text) ? text : "There were more notes.");
  }

  /** A note that is kept however many there are. */
  public void warn(String text) {
    notes.add(text);
  }

  void sideByContent(@Nullable Column column) {
    sideByContent = column;
    if (column != null) {
      used(column);
    }
  }

  @Override
  public void used(Column column) {
    alsoUsed.add(column);
  }

  void corrections(long count) {
    corrections = count;
  }

  @Override
  public void skipped(long row, String what) {
    if (skipped++ < KEPT_SKIPS) {
      skips.add(object("row", row, "text", Terminal.shorten(what, 60)));
    }
  }

  /** Counts a trade of the file, whether or not the ledger has it. */
  void counted() {
    trades++;
  }

  void planned(Trade trade) {
    backdated += trade.origin().reason().isEmpty() ? 0 : 1;
    if (planned++ < PREVIEWED_TRADES) {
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
    if (sideByContent != null) {
      columns.put(Field.SIDE.label(), sideByContent.title());
    }
    long added = dryRun ? planned : posted;
    return object(
        "dryRun",
        dryRun,
        "trades",
        trades,
        "new",
        added,
        "posted",
        posted,
        "alreadyPresent",
        trades - added,
        "backdated",
        backdated,
        "corrected",
        corrections,
        "skipped",
        skipped,
        "skippedRows",
        skips,
        "encoding",
        sheet.file().charset().name(),
        "columns",
        columns,
        "ignoredColumns",
        unused().stream().map(Column::title).toList(),
        "positions",
        positions,
        "preview",
        dryRun ? preview : null,
        "notes",
        notes);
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
    if (corrections > 0) {
      parts.add(
          (dryRun ? "Would correct " : "Corrected ") + count(corrections, "posted trade") + ".");
    }
    long added = dryRun ? planned : posted;
    String present =
        (backdated == 0 ? "" : ", " + backdated + " of them backdated")
            + (added == trades ? "" : "; " + (trades - added) + " already in the ledger");
    parts.add(
        dryRun
            ? "Would post " + count(added, "trade") + present + ". Nothing was posted."
            : "Posted " + count(added, "trade") + present + ".");
    return String.join("\n\n", parts);
  }

  private List<Column> unused() {
    return sheet.header().unused().stream().filter(c -> !alsoUsed.contains(c)).toList();
  }

  private String columnsText(JsonNode columns) {
    String used =
        columns.properties().stream()
            .map(column -> column.getKey() + "=" + column.getValue().asText())
            .collect(Collectors.joining(", "));
    List<Column> unused = unused();
    return "Columns: "
        + Terminal.printable(used)
        + (unused.isEmpty() ? "" : "\nIgnored: " + Terminal.printable(titles(unused, ", ")));
  }

  private String previewText() {
    Table table =
        new Table(
            ">ROW",
            "DATE",
            "TOKEN",
            "SIDE",
            ">QUANTITY",
            ">PRICE",
            ">TOTAL",
            ">FEE",
            ">LOCAL PRICE",
            ">LOCAL TOTAL");
    for (JsonNode trade : preview) {
      table.addFields(
          trade,
          "row",
          "date",
          "token",
          "side",
          "quantity",
          "unitPrice",
          "total",
          "fee",
          "localUnitPrice",
          "localTotal");
    }
    return table.render() + more(planned - preview.size());
  }

  private String positionsText() {
    Table table =
        new Table(
            "ACCOUNT",
            "TOKEN",
            ">NEW BUYS",
            ">NEW SALES",
            ">WITHDRAWALS",
            ">SPLITS",
            "LATEST",
            ">AMOUNT");
    for (JsonNode position : positions.subList(0, Math.min(SHOWN, positions.size()))) {
      table.add(
          text(position, "account"),
          text(position, "token"),
          text(position, "buys"),
          text(position, "sales"),
          unlessZero(text(position, "withdrawals")),
          unlessZero(text(position, "splits")),
          text(position, "latest"),
          text(position, "amount"));
    }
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

  /** A table leaves out a column that no row fills. */
  private static String unlessZero(String count) {
    return count.equals("0") ? "" : count;
  }

  private static String more(long left) {
    return left > 0 ? "\n  and " + left + " more" : "";
  }

  private static String titles(List<Column> columns, String between) {
    return columns.stream().map(Column::title).collect(Collectors.joining(between));
  }
}
