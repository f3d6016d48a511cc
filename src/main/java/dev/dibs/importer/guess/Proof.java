package dev.dibs.importer.guess;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.cell.Column;
import dev.dibs.importer.cell.NumberCell;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.format.Meaning;
import dev.dibs.importer.read.Entries;
import dev.dibs.importer.read.Layout;
import dev.dibs.importer.read.Pricing;
import dev.dibs.importer.read.Sheet.Row;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tries readings of a file's amounts until one makes quantity × price give the total. The reader
 * then holds every row to that one.
 */
final class Proof {
  private static final int MOST_COLUMNS = 6;
  private static final Pattern AFTER_FEES =
      Pattern.compile("(?i).*\\b(net|incl|inclusive|including|after)\\b.*");

  /** How a reading fared: how many rows failed it, the first of them, and the gaps of the rest. */
  private record Trial(Format format, int failures, String fault, double gaps) {}

  private final List<Column> columns;
  private final Survey survey;
  private final Layout names;

  Proof(List<Column> columns, Survey survey) {
    this.columns = columns;
    this.survey = survey;
    names = new Layout(Format.NONE, columns);
  }

  /**
   * A guess may take unknown columns as the price, the total or fees, if the sums bear that out.
   */
  Format complete(Format format, boolean guessing) {
    List<Column> unknown =
        guessing && !survey.sample.isEmpty()
            ? survey.numbers.keySet().stream().limit(MOST_COLUMNS).toList()
            : List.of();
    List<Format> readings =
        withEach(format, Field.TOTAL, unknown)
            .flatMap(f -> withEach(f, Field.UNIT_PRICE, unknown))
            .filter(f -> f.has(Field.TOTAL) && f.has(Field.UNIT_PRICE))
            .toList();
    for (int extra = 0; extra < 1 << unknown.size(); extra++) {
      for (Format reading : readings) {
        Format proven = proven(withFees(reading, unknown, extra), extra > 0);
        if (proven != null) {
          return withOtherTotals(proven, unknown);
        }
      }
    }
    if (!format.has(Field.TOTAL) || !format.has(Field.UNIT_PRICE)) {
      return format.has(Field.TOTAL) || format.has(Field.SENT) ? byTitle(format) : format;
    }
    Trial best =
        ways(format)
            .map(way -> trial(way, Integer.MAX_VALUE))
            .min(Comparator.comparingInt(Trial::failures))
            .orElseThrow();
    return guessing && best.fault().contains("--column unit_price=")
        ? best.format()
            .without("unit_price")
            .asking(
                "column",
                format.value("unit_price"),
                best.fault()
                    + ". In the format, write ignore to post the totals, or unit_price to keep the check")
        : best.format();
  }

  private @Nullable Format proven(@Nullable Format reading, boolean onlyAfterFees) {
    if (reading == null) {
      return null;
    }
    List<Trial> passed =
        ways(reading)
            .filter(way -> !onlyAfterFees || way.is("total_includes", "fee"))
            .map(way -> trial(way, 1))
            .filter(trial -> trial.failures() == 0)
            .sorted(Comparator.comparingDouble(Trial::gaps))
            .toList();
    if (passed.size() == 2 && 2 * passed.get(0).gaps() >= passed.get(1).gaps()) {
      return byTitle(reading);
    }
    return passed.isEmpty() ? null : passed.get(0).format();
  }

  /** Where no sum shows whether the total counts the fee, only its title can. */
  private Format byTitle(Format format) {
    if (format.says("total_includes") || !survey.fees || format.has(Field.SENT)) {
      return format;
    }
    return AFTER_FEES
            .matcher(format.value("total").replaceAll("_|(?<=[a-z])(?=[A-Z])", " "))
            .matches()
        ? format.with("total_includes", "fee")
        : format.asking(
            "total_includes",
            "",
            "nothing shows whether %s counts the fee. Use --total-includes-fee or --no-total-includes-fee, which in the format are fee and nothing"
                .formatted(quote(format.value("total"))));
  }

  /** A subtotal beside a total is borne out by the same sum. */
  private Format withOtherTotals(Format proven, List<Column> unknown) {
    Format all = proven;
    for (Column column : new Layout(proven, columns).unknown()) {
      Format other = proven.with("total", names.nameOf(column)).without("total_includes");
      if (unknown.contains(column)
          && isAlwaysFilled(column)
          && ways(other).anyMatch(way -> trial(way, 1).failures() == 0)) {
        all = all.plus(Field.IGNORE, names.nameOf(column));
      }
    }
    return all;
  }

  private Stream<Format> ways(Format format) {
    return format.says("total_includes") || !format.has(Field.FEE)
        ? Stream.of(format)
        : Stream.of("nothing", "fee").map(what -> format.with("total_includes", what));
  }

  private Stream<Format> withEach(Format format, Field field, List<Column> unknown) {
    return format.says(field.label())
        ? Stream.of(format)
        : new Layout(format, columns)
            .unknown().stream()
                .filter(c -> unknown.contains(c) && isAlwaysFilled(c))
                .map(c -> format.plus(field, names.nameOf(c)));
  }

  /** The bits say which columns to add. A set comes before any that contains it. */
  private @Nullable Format withFees(Format format, List<Column> unknown, int bits) {
    Format more = format;
    List<Column> free = new Layout(format, columns).unknown();
    for (int i = 0; i < unknown.size(); i++) {
      if ((bits >> i & 1) == 1) {
        if (!free.contains(unknown.get(i))) {
          return null;
        }
        more = more.plus(Field.FEE, names.nameOf(unknown.get(i)));
        more =
            format.values("fee_currency").isEmpty() ? more : more.plus(Field.FEE_CURRENCY, "\"\"");
      }
    }
    return more;
  }

  private boolean isAlwaysFilled(Column column) {
    return survey.sample.keySet().stream().allMatch(row -> NumberCell.isFilled(row.get(column)));
  }

  private Trial trial(Format format, int mostFailures) {
    Layout layout = new Layout(format, columns);
    Entries entries = new Entries(format, layout);
    Pricing pricing = new Pricing(format, layout, entries);
    int failures = 0;
    String fault = "";
    double gaps = 0;
    for (Map.Entry<Row, Meaning> row : survey.sample.entrySet()) {
      try {
        gaps =
            failures < mostFailures
                ? pricing.check(entries.of(row.getKey()), row.getValue())
                : gaps;
      } catch (BadRow e) {
        fault = failures++ == 0 ? "row " + row.getKey().number() + ": " + e.reason() : fault;
      }
    }
    return new Trial(format, failures, fault, gaps);
  }
}
