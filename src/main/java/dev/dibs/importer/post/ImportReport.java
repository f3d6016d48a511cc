package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;
import static dev.dibs.cli.output.Terminal.count;
import static dev.dibs.cli.output.Terminal.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.output.Table;
import dev.dibs.cli.output.Terminal;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Column;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.read.Layout;
import dev.dibs.importer.read.Remarks;
import dev.dibs.importer.read.Sheet;
import dev.dibs.importer.read.Trade;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What an import read and did, for people and for scripts. */
public final class ImportReport implements Remarks {
  private static final int PREVIEWED_TRADES = 10;
  private static final int KEPT_SKIPS = 1000;
  private static final int SHOWN = 20;
  private static final int KEPT_NOTES = 50;

  private final Sheet sheet;
  private final Format format;
  private final List<JsonNode> preview = new ArrayList<>();
  private final List<JsonNode> skips = new ArrayList<>();
  private final List<JsonNode> positions = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<String, String> tokenOfLetters = new HashMap<>();
  private long trades;
  private long planned;
  long posted;
  private long skipped;
  private long backdated;
  private long corrections;

  ImportReport(Sheet sheet, Format format) {
    this.sheet = sheet;
    this.format = format;
  }

  @Override
  public void note(String text) {
    notes.add(notes.size() < KEPT_NOTES || notes.contains(text) ? text : "There were more notes.");
  }

  /** A note that is kept however many there are. */
  public void warn(String text) {
    notes.add(text);
  }

  @Override
  public void skipped(long row, String what) {
    if (skipped++ < KEPT_SKIPS) {
      skips.add(object("row", row, "text", Terminal.shorten(what, 60)));
    }
  }

  void corrections(long count) {
    corrections = count;
  }

  /** Counts a trade of the file, whether or not the ledger has it. */
  void counted() {
    trades++;
  }

  void planned(Trade trade) {
    backdated += trade.labels().reason().isEmpty() ? 0 : 1;
    if (planned++ < PREVIEWED_TRADES) {
      preview.add(object("row", trade.row()).setAll(trade.toRequest()));
    }
  }

  void position(JsonNode summary) {
    positions.add(summary);
    String token = text(summary, "token");
    String other = tokenOfLetters.putIfAbsent(Cells.letters(token), token);
    if (other != null && !other.equalsIgnoreCase(token) && notes.size() < SHOWN) {
      note(quote(other) + " and " + quote(token) + " look alike, but are different tokens.");
    }
  }

  public JsonNode toJson(boolean dryRun) {
    long added = dryRun ? planned : posted;
    ObjectNode report =
        object("dryRun", dryRun, "format", format.name().isEmpty() ? null : format.name());
    report
        .put("trades", trades)
        .put("new", added)
        .put("posted", posted)
        .put("alreadyPresent", trades - added);
    report.put("backdated", backdated).put("corrected", corrections).put("skipped", skipped);
    report.putArray("skippedRows").addAll(skips);
    columns()
        .forEach(report.put("encoding", sheet.file().charset().name()).putObject("columns")::put);
    report.setAll(object("ignoredColumns", ignored(), "positions", positions));
    return report.setAll(object("preview", dryRun ? preview : null, "notes", notes));
  }

  public String toText(boolean dryRun) {
    String columns =
        columns().entrySet().stream().map(Object::toString).collect(Collectors.joining(", "));
    List<String> parts = new ArrayList<>();
    parts.add(
        "Format: "
            + Cells.firstOf(format.name(), "guessed, and borne out by the file")
            + "\nColumns: "
            + Terminal.printable(columns)
            + (ignored().isEmpty()
                ? ""
                : "\nIgnored: " + Terminal.printable(String.join(", ", ignored()))));
    if (dryRun && !preview.isEmpty()) {
      parts.add(
          table(
              preview,
              planned,
              ">row date token side >quantity >ratio >unitPrice >total >fee currency >localUnitPrice >localTotal"));
    }
    if (!positions.isEmpty()) {
      parts.add(
          table(
              positions,
              positions.size(),
              "account token >buys >sales >withdrawals >splits latest >amount currency"));
    }
    if (skipped > 0) {
      parts.add(
          "Skipped "
              + count(skipped, "row")
              + ":"
              + skips.stream()
                  .limit(SHOWN)
                  .map(
                      skip ->
                          "\n  row "
                              + text(skip, "row")
                              + ": "
                              + Terminal.printable(text(skip, "text")))
                  .collect(Collectors.joining())
              + more(skipped - SHOWN));
    }
    parts.addAll(notes);
    if (corrections > 0) {
      parts.add(
          (dryRun ? "Would correct " : "Corrected ") + count(corrections, "posted trade") + ".");
    }
    long added = dryRun ? planned : posted;
    String outcome =
        count(added, "trade")
            + (backdated == 0 ? "" : ", " + backdated + " of them backdated")
            + (added == trades ? "" : "; " + (trades - added) + " already in the ledger");
    parts.add(
        dryRun ? "Would post " + outcome + ". Nothing was posted." : "Posted " + outcome + ".");
    return String.join("\n\n", parts);
  }

  private Map<String, String> columns() {
    Map<String, String> columns = new LinkedHashMap<>();
    Layout layout = new Layout(format, sheet.columns());
    for (Field field : Field.values()) {
      if (field != Field.IGNORE && !layout.columnsOf(field).isEmpty()) {
        columns.put(
            field.label(),
            layout.columnsOf(field).stream().map(Column::title).collect(Collectors.joining(" + ")));
      }
    }
    return columns;
  }

  private List<String> ignored() {
    return new Layout(format, sheet.columns()).unused().stream().map(Column::title).toList();
  }

  /** The headings are the fields' names. A table leaves out a column that no row fills. */
  private static String table(List<JsonNode> rows, long all, String fields) {
    Table table =
        new Table(
            Cells.list(fields).stream()
                .map(f -> f.replaceAll("[A-Z]", " $0").toUpperCase(Locale.ROOT))
                .toArray(String[]::new));
    rows.stream()
        .limit(SHOWN)
        .forEach(row -> table.addFields(row, fields.replace(">", "").split(" ", -1)));
    return table.render() + more(all - Math.min(SHOWN, rows.size()));
  }

  private static String more(long left) {
    return left > 0 ? "\n  and " + left + " more" : "";
  }
}
