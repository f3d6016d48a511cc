package dev.dibs.bench.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Writes results as Markdown tables, raw JSON and a chart. */
public final class Report {
  private Report() {}

  public static void save(Results results, Path folder) throws IOException {
    Files.writeString(folder.resolve("results.md"), markdown(results));
    Files.writeString(folder.resolve("chart.svg"), Chart.svg(results));
    new ObjectMapper()
        .writerWithDefaultPrettyPrinter()
        .writeValue(folder.resolve("results.json").toFile(), results);
  }

  public static String markdown(Results results) {
    return results.setting() + "\n\n" + figures(results) + "\n" + comparisons(results);
  }

  /** Three significant digits, which is more than a repeat run keeps. */
  static String number(double value) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
  }

  private static String figures(Results results) {
    List<String> columns =
        results.rows().values().stream()
            .flatMap(row -> row.samples().keySet().stream())
            .distinct()
            .toList();
    var table = new StringBuilder("| work | unit | " + String.join(" | ", columns) + " |\n");
    table.append("|---|---|").append("--:|".repeat(columns.size())).append('\n');
    for (var row : results.rows().entrySet()) {
      table.append("| ").append(row.getKey()).append(" | ").append(row.getValue().unit());
      for (String column : columns) {
        table
            .append(" | ")
            .append(results.median(row.getKey(), column).map(Report::number).orElse(""));
      }
      table.append(" |\n");
    }
    return table.toString();
  }

  private static String comparisons(Results results) {
    var table = new StringBuilder("| comparison | measured | target | |\n|---|--:|--:|---|\n");
    for (Results.Comparison row : results.comparisons()) {
      Target target = row.target();
      table.append(
          "| %s | %s | %s %s | %s |\n"
              .formatted(
                  row.what(),
                  number(row.value()),
                  target.isFloor() ? "≥" : "≤",
                  number(target.bound()),
                  target.metBy(row.value()) ? "met" : "**missed**"));
    }
    return table.toString();
  }
}
