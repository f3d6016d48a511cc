package dev.dibs.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Aligned columns for people. A heading that starts with {@code >} is set flush right. */
public final class Table {
  private final List<String> headings;
  private final List<List<String>> rows = new ArrayList<>();

  public Table(String... headings) {
    this.headings = List.of(headings);
    rows.add(this.headings.stream().map(heading -> heading.replace(">", "")).toList());
  }

  public void add(String... cells) {
    rows.add(Arrays.stream(cells).map(Terminal::printable).toList());
  }

  /** Adds a row of these fields of the object. */
  public void addFields(JsonNode object, String... fields) {
    add(Arrays.stream(fields).map(field -> JsonTrees.text(object, field)).toArray(String[]::new));
  }

  /** The table, without the columns that no row fills. */
  public String render() {
    List<StringBuilder> lines = rows.stream().map(row -> new StringBuilder()).toList();
    for (int column = 0; column < headings.size(); column++) {
      appendColumn(column, lines);
    }
    return String.join("\n", lines.stream().map(line -> line.toString().stripTrailing()).toList());
  }

  private void appendColumn(int column, List<StringBuilder> lines) {
    if (rows.stream().skip(1).allMatch(row -> row.get(column).isEmpty())) {
      return;
    }
    int width = rows.stream().mapToInt(row -> width(row.get(column))).max().orElse(0);
    boolean flushRight = headings.get(column).startsWith(">");
    for (int i = 0; i < rows.size(); i++) {
      String cell = rows.get(i).get(column);
      String padding = " ".repeat(width - width(cell));
      lines.get(i).append(flushRight ? padding + cell : cell + padding).append("  ");
    }
  }

  private static int width(String text) {
    return text.codePoints().map(Table::cellsOf).sum();
  }

  private static int cellsOf(int character) {
    int type = Character.getType(character);
    if (type == Character.NON_SPACING_MARK || type == Character.FORMAT) {
      return 0;
    }
    boolean eastAsian =
        (character >= 0x2E80 && character <= 0xD7A3)
            || (character >= 0xFF01 && character <= 0xFF60);
    return eastAsian || character >= 0x1F300 ? 2 : 1;
  }
}
