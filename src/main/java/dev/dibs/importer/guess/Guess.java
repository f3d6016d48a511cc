package dev.dibs.importer.guess;

import static dev.dibs.cli.output.Terminal.count;

import dev.dibs.cli.input.TextFile;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Terminal;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.format.Format.Line;
import dev.dibs.importer.format.FormatOptions;
import dev.dibs.importer.format.Formats;
import dev.dibs.importer.format.Meaning;
import dev.dibs.importer.read.Findings;
import dev.dibs.importer.read.Layout;
import dev.dibs.importer.read.Sheet;
import dev.dibs.importer.read.Sheet.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A file's table, and the format that it would be read by, with what is open marked.
 *
 * <p>A format that is named, or that fits the header, only has its forms filled in. With none, all
 * of it is guessed, and whatever the file does not prove is open.
 */
public record Guess(Sheet sheet, Format format) {
  private static final int SAMPLE = 200;
  private static final int SHOWN = 40;

  public static Guess of(TextFile file, FormatOptions options) throws IOException {
    Format flags = options.parts();
    Tables.Found found =
        Tables.find(file, options.format == null ? null : Formats.named(options.format), flags);
    Sheet sheet = found.sheet();
    boolean guessing = found.format().name().isEmpty();
    boolean shipped = found.format().says("about") && !found.format().name().contains(".");
    List<Row> sample = new ArrayList<>();
    sheet.forEachRow(row -> sample.add(row) && sample.size() < SAMPLE);

    // A spreadsheet may have saved a broker's file in other forms, and another separator shows it.
    Format own = shipped ? found.format().without("decimal").without("dates") : found.format();
    String separator = Cells.firstOf(Tables.separatorOf(own.value("separator")), ",");
    Format usual =
        shipped && separator.charAt(0) == sheet.separator() ? found.format() : Format.NONE;
    Format format = guessing ? new Titles(sheet.columns(), flags, sample).format : own.under(flags);
    if (guessing && !format.says("pairs") && options.token == null) {
      format = format.with("pairs", "yes");
    }
    Format unflagged = guessing ? new Titles(sheet.columns(), Format.NONE, sample).format : own;
    refuseMisfit(sheet, format, options.token != null && unflagged.has(Field.TOKEN));

    Survey survey = new Survey(sheet, format, options.skipRows, guessing);
    format = survey.forms.complete(format, usual, sheet.separator());
    if (guessing && survey.units.contains(Currencies.PENCE) && !survey.units.contains("GBP")) {
      format = format.with("pence", "keep");
    }
    format = askForMissing(sheet, new Proof(sheet.columns(), survey).complete(format, guessing));
    format = survey.kinds.complete(format, survey.adviceOnSigns(format, options.signed));
    boolean checksNumbers =
        guessing || (shipped && options.format == null && !format.is("total_includes", "fee"));
    return new Guess(sheet, survey.extras.complete(format, checksNumbers));
  }

  /** Stops with all that is open, and offers the format to edit. */
  public void refuseIfOpen() {
    List<Line> open = format.open();
    if (!open.isEmpty()) {
      String text = Findings.list(open.stream().map(Line::comment), SHOWN, open.size());
      if (open.stream().anyMatch(line -> line.name().equals("row"))) {
        text += "\nThe meanings are " + Meaning.list() + ".";
      }
      throw Failure.badInput(
          """
          %s leaves %s open, so nothing was posted:%s
          Answer with those flags, or in this format. --print-format > my.format saves it. \
          Replace each ?, and import with --format my.format.

          %s"""
              .formatted(
                  sheet.file().name(), count(open.size(), "question"), text, format.toText(false)));
    }
  }

  private static void refuseMisfit(Sheet sheet, Format format, boolean twoTokens) {
    List<String> faults = new ArrayList<>(new Layout(format, sheet.columns()).faults());
    if (twoTokens && !format.lines().contains(Line.of("token", ""))) {
      faults.add("--token is for a file with no token column. To ignore it, add --column token=");
    }
    if (!faults.isEmpty()) {
      throw Failure.badInput(
          "the header in row %d of %s does not fit, so nothing was posted:\n  %s\nIts columns are %s."
              .formatted(
                  sheet.headerRow(),
                  sheet.file().name(),
                  String.join("\n  ", faults),
                  titlesOf(sheet)));
    }
  }

  private static Format askForMissing(Sheet sheet, Format given) {
    Format format = given;
    String titles = ". The columns are " + titlesOf(sheet);
    for (Field field : Titles.missing(given)) {
      String otherwise =
          switch (field) {
            case TOKEN ->
                ", or give --token NAME. Part of a cell is HEADER ~ PATTERN, as in: Pair ~ (.+)-USD";
            case QUANTITY ->
                ". Part of a cell is HEADER ~ PATTERN, as in: Comment ~ ([\\d.]+) @. A column for each coin is as in: {token} Amount";
            case UNIT_PRICE -> ", or name each trade's total with --column total=HEADER";
            default -> "";
          };
      String question =
          "row %d: no column for the %s. Name it with --column %2$s=HEADER%s%s"
              .formatted(sheet.headerRow(), field.label(), otherwise, titles);
      format = format.without(field.label()).asking(field.label(), "", question);
      titles = "";
    }
    return format;
  }

  private static String titlesOf(Sheet sheet) {
    return String.join(", ", sheet.titles().stream().map(Terminal::quote).toList());
  }
}
