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
import dev.dibs.importer.read.Layout;
import dev.dibs.importer.read.Sheet;
import dev.dibs.importer.read.Sheet.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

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
    Format format =
        guessing ? new Titles(sheet.columns(), flags, sample).format() : own.under(flags);
    format =
        guessing && !format.says("pairs") && options.token == null
            ? format.with("pairs", "yes")
            : format;
    refuseMisfit(
        sheet,
        format,
        options,
        guessing ? new Titles(sheet.columns(), Format.NONE, sample).format() : own);

    Survey survey = new Survey(sheet, format, options.skipRows, guessing);
    format = survey.forms.complete(format, usual, sheet.separator());
    format =
        new Proof(sheet.columns(), survey).complete(withMoney(format, survey, guessing), guessing);
    Questions questions = new Questions(sheet, survey, guessing, options.signed);
    boolean checksNumbers =
        guessing || (shipped && options.format == null && !format.is("total_includes", "fee"));
    return new Guess(sheet, questions.addTo(format, checksNumbers));
  }

  /** Stops with all that is open, and offers the format to edit. */
  public void refuseIfOpen() {
    List<Line> open = format.open();
    if (!open.isEmpty()) {
      String questions =
          open.stream()
              .limit(SHOWN)
              .map(line -> "\n  " + Terminal.printable(line.comment()))
              .collect(Collectors.joining());
      throw Failure.badInput(
          """
          %s leaves %s open, so nothing was posted:%s%s
          %sAnswer with those flags, or in this format. --print-format > my.format saves it. \
          Replace each ?, and import with --format my.format.

          %s"""
              .formatted(
                  sheet.file().name(),
                  count(open.size(), "question"),
                  questions,
                  open.size() > SHOWN ? "\n  and " + (open.size() - SHOWN) + " more" : "",
                  open.stream().anyMatch(line -> line.name().equals("row"))
                      ? "The meanings are " + Meaning.list() + ".\n"
                      : "",
                  format.toText(false)));
    }
  }

  private static void refuseMisfit(
      Sheet sheet, Format format, FormatOptions options, Format unflagged) {
    List<String> faults = new ArrayList<>(new Layout(format, sheet.columns()).faults());
    if (options.token != null
        && unflagged.has(Field.TOKEN)
        && !format.lines().contains(Line.of("token", ""))) {
      faults.add("--token is for a file with no token column. To ignore it, add --column token=");
    }
    if (!faults.isEmpty()) {
      throw Failure.badInput(
          "the header in row %d of %s does not fit, so nothing was posted:\n  %s\nIts columns are %s."
              .formatted(
                  sheet.headerRow(),
                  sheet.file().name(),
                  String.join("\n  ", faults),
                  sheet.titles().stream().map(Terminal::quote).collect(Collectors.joining(", "))));
    }
  }

  private static Format withMoney(Format given, Survey survey, boolean guessing) {
    Format format = given;
    // A stablecoin that pays for trades and is never bought is this file's money.
    for (String coin : Currencies.STABLE) {
      if (survey.units.contains(coin)
          && survey.moved.contains(coin)
          && !survey.traded.contains(coin)) {
        format = format.plus(Line.of("cash", coin));
      }
    }
    boolean onlyPence = survey.units.contains(Currencies.PENCE) && !survey.units.contains("GBP");
    return guessing && onlyPence ? format.with("pence", "keep") : format;
  }
}
