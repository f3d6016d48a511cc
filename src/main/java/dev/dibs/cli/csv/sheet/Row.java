package dev.dibs.cli.csv.sheet;

import java.util.List;

/**
 * A row that is not empty.
 *
 * @param number the line of the file that it starts on
 */
public record Row(long number, List<String> cells, Header header) {
  /** The field's cell, or the empty string if there is none. */
  public String get(Field field) {
    List<Column> columns = header.columnsOf(field);
    return columns.isEmpty() ? "" : get(columns.get(0));
  }

  public String get(Column column) {
    return column.index() < cells.size() ? cells.get(column.index()) : "";
  }

  /** The date, with the time from its own column if it has one. */
  public String dateAndTime() {
    String date = get(Field.DATE);
    String time = get(Field.TIME);
    if (time.isEmpty() || date.contains(":")) {
      return date;
    }
    return DateCell.parse(time) != null && time.contains(":") ? time : date + " " + time;
  }

  /** The quantity, without its token if that is written after it, as in 0.5BTC. */
  public String quantity() {
    String quantity = get(Field.QUANTITY);
    String token = get(Field.TOKEN);
    int start = quantity.length() - token.length();
    boolean suffixed =
        start > 0
            && quantity.regionMatches(true, start, token, 0, token.length())
            && token.chars().anyMatch(Character::isLetter)
            && !token.matches("\\d*[eE][-+]?\\d+");
    return suffixed ? quantity.substring(0, start).strip() : quantity;
  }
}
