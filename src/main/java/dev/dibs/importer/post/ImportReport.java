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
import dev.dibs.importer.post.Corrections.Correction;
import dev.dibs.importer.read.Findings;
import dev.dibs.importer.read.Layout;
import dev.dibs.importer.read.Sheet;
import dev.dibs.importer.read.Trade;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an import read and did, for people and for scripts. */
public final class ImportReport {
  private static final int PREVIEWED_TRADES = 10;
  private static final int SHOWN = 20;

  final Format format;
  final Findings findings = new Findings();
  final AtomicLong posted = new AtomicLong();
  List<Correction> corrections = List.of();

  /** All of the file's, whether or not the ledger has them. */
  long trades;

  private final String encoding;
  private final Map<String, String> columns = new LinkedHashMap<>();
  private final List<String> ignored;
  private final List<JsonNode> preview = new ArrayList<>();
  private final List<JsonNode> positions = new ArrayList<>();
  private final Map<String, String> tokenOfLetters = new HashMap<>();
  private long planned;
  private long backdated;

  ImportReport(Sheet sheet, Format format) {
    this.format = format;
    encoding = sheet.file().charset().name();
    Layout layout = new Layout(format, sheet.columns());
    ignored = layout.unused().stream().map(Column::title).toList();
    for (Field field : EnumSet.complementOf(EnumSet.of(Field.IGNORE))) {
      layout
          .columnsOf(field)
          .forEach(c -> columns.merge(field.label(), c.title(), (a, b) -> a + " + " + b));
    }
  }

  /** A note that is kept however many there are. */
  public void warn(String text) {
    findings.notes.add(text);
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
    if (other != null && !other.equalsIgnoreCase(token)) {
      findings.note(
          quote(other) + " and " + quote(token) + " look alike, but are different tokens.");
    }
  }

  public JsonNode toJson(boolean dryRun) {
    long added = dryRun ? planned : posted.get();
    ObjectNode report =
        object("dryRun", dryRun, "format", format.name().isEmpty() ? null : format.name());
    report.put("trades", trades).put("new", added).put("posted", posted.get());
    report.put("alreadyPresent", trades - added).put("backdated", backdated);
    report.put("corrected", corrections.size()).put("skipped", findings.skipped);
    report.putArray("skippedRows").addAll(findings.skips);
    columns.forEach(report.put("encoding", encoding).putObject("columns")::put);
    report.setAll(object("ignoredColumns", ignored, "positions", positions));
    return report.setAll(object("preview", dryRun ? preview : null, "notes", findings.notes));
  }

  public String toText(boolean dryRun) {
    String read =
        columns.entrySet().stream().map(Object::toString).collect(Collectors.joining(", "));
    String left =
        ignored.isEmpty() ? "" : "\nIgnored: " + Terminal.printable(String.join(", ", ignored));
    String name = Cells.firstOf(format.name(), "guessed, and borne out by the file");
    List<String> parts = new ArrayList<>();
    parts.add("Format: " + name + "\nColumns: " + Terminal.printable(read) + left);
    String trade =
        ">row date token side >quantity >ratio >unitPrice >total >fee currency >localUnitPrice >localTotal";
    parts.add(table(dryRun ? preview : List.of(), planned, trade));
    String position = "account token >buys >sales >withdrawals >splits latest >amount currency";
    parts.add(table(positions, positions.size(), position));
    if (findings.skipped > 0) {
      Stream<String> rows =
          findings.skips.stream().map(s -> "row " + text(s, "row") + ": " + text(s, "text"));
      String list = Findings.list(rows, SHOWN, findings.skipped);
      parts.add("Skipped " + count(findings.skipped, "row") + ":" + list);
    }
    parts.addAll(findings.notes);
    if (!corrections.isEmpty()) {
      String some = count(corrections.size(), "posted trade");
      parts.add((dryRun ? "Would correct " : "Corrected ") + some + ".");
    }
    long added = dryRun ? planned : posted.get();
    String outcome =
        count(added, "trade")
            + (backdated == 0 ? "" : ", " + backdated + " of them backdated")
            + (added == trades ? "" : "; " + (trades - added) + " already in the ledger");
    parts.add(
        dryRun ? "Would post " + outcome + ". Nothing was posted." : "Posted " + outcome + ".");
    parts.removeIf(String::isEmpty);
    return String.join("\n\n", parts);
  }

  /** The headings are the fields' names. A table leaves out a column that no row fills. */
  private static String table(List<JsonNode> rows, long all, String fields) {
    Function<String, String> heading = f -> f.replaceAll("[A-Z]", " $0").toUpperCase(Locale.ROOT);
    Table table = new Table(Cells.list(fields).stream().map(heading).toArray(String[]::new));
    String[] names = fields.replace(">", "").split(" ", -1);
    rows.stream().limit(SHOWN).forEach(row -> table.addFields(row, names));
    return rows.isEmpty() ? "" : table.render() + Findings.more(all - Math.min(SHOWN, rows.size()));
  }
}
