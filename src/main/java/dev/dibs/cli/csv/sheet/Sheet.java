package dev.dibs.cli.csv.sheet;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.dibs.cli.input.TextFile;
import dev.dibs.cli.output.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The table in a CSV file: its separator, its header, and the rows below that. */
public record Sheet(TextFile file, char separator, long headerRow, Header header) {
  private static final String SEPARATORS = ",;\t|";
  private static final int ROWS_ABOVE_HEADER = 200;
  private static final int LONGEST_CELL = 1 << 20;

  /** A header names at least this many essential fields; a title or a remark hardly ever does. */
  public static final int HEADER_LIKENESS = 3;

  public static Sheet find(TextFile file, ImportOptions options) throws IOException {
    Sheet best = null;
    for (char separator : separatorsToTry(options.separator).toCharArray()) {
      best = likelier(best, findWith(separator, file, options));
    }
    if (best == null) {
      throw Failure.badInput(file.name() + " is empty");
    }
    if (best.header.rank() == 0) {
      throw Failure.badInput(
          file.name()
              + " has no header row such as date,token,side,quantity,unit_price. If its columns"
              + " have other names, use --column FIELD=HEADER; for another separator,"
              + " --separator.");
    }

    return best;
  }

  public void forEachRow(Consumer<Row> visitor) throws IOException {
    forEachRow(Long.MAX_VALUE, visitor);
  }

  /** The rows that start up to this line of the file. */
  public void forEachRow(long lastLine, Consumer<Row> visitor) throws IOException {
    try (CsvReader<CsvRecord> records = open(file, separator, false)) {
      for (CsvRecord record : records) {
        if (record.getStartingLineNumber() > lastLine) {
          return;
        }
        List<String> cells = cellsOf(record);
        if (record.getStartingLineNumber() > headerRow && !isBlank(cells)) {
          visitor.accept(new Row(record.getStartingLineNumber(), cells, header));
        }
      }
    } catch (CsvParseException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw Failure.badInput(
          file.name() + " is not valid CSV, so nothing was posted: " + cause.getMessage());
    }
  }

  private static @Nullable Sheet findWith(char separator, TextFile file, ImportOptions options)
      throws IOException {
    Sheet best = null;
    try (CsvReader<CsvRecord> reader = open(file, separator, true)) {
      Iterator<CsvRecord> records = reader.iterator();
      for (int i = 0; i < ROWS_ABOVE_HEADER && records.hasNext(); i++) {
        CsvRecord record = records.next();
        List<String> cells = cellsOf(record);
        if (!isBlank(cells)) {
          Header header = new Header(cells, options);
          best = likelier(best, new Sheet(file, separator, record.getStartingLineNumber(), header));
          if (header.likeness() >= HEADER_LIKENESS) {
            break;
          }
        }
      }
    } catch (CsvParseException notWithThisSeparator) {
      // If it is the right one after all, reading the rows reports the fault.
    }
    return best;
  }

  private static @Nullable Sheet likelier(@Nullable Sheet one, @Nullable Sheet other) {
    return one == null || (other != null && other.header.rank() > one.header.rank()) ? other : one;
  }

  private static CsvReader<CsvRecord> open(TextFile file, char separator, boolean lenient)
      throws IOException {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .trimWhitespacesAroundQuotes(true)
        .allowUnclosedQuote(lenient)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .maxBufferSize(LONGEST_CELL)
        .ofCsvRecord(file.reader());
  }

  private static String separatorsToTry(@Nullable String chosen) {
    if (chosen == null) {
      return SEPARATORS;
    } else if (chosen.equalsIgnoreCase("tab") || chosen.equals("\\t")) {
      return "\t";
    } else if (chosen.length() != 1 || "\"\r\n".contains(chosen)) {
      throw Failure.badInput("--separator takes one character other than a quote, or 'tab'");
    }
    return chosen;
  }

  private static List<String> cellsOf(CsvRecord record) {
    List<String> cells = new ArrayList<>(record.getFields());
    cells.replaceAll(Cells::value);
    return cells;
  }

  private static boolean isBlank(List<String> cells) {
    return cells.isEmpty() || (cells.get(0).isEmpty() && cells.stream().allMatch(String::isEmpty));
  }
}
