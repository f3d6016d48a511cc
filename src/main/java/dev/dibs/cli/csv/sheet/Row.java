package dev.dibs.cli.csv.sheet;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row that is not empty.
 *
 * @param number the line of the file that it starts on
 */
public record Row(long number, List<String> cells, Header header) {
  /** The field's cell, or the empty string if there is none. */
  public String get(Field field) {
    return get(header.columnOf(field));
  }

  public String get(@Nullable Column column) {
    return column != null && column.index() < cells.size() ? cells.get(column.index()) : "";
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

  /** The currency that the row gives for this column alone; may be empty. */
  public String currencyOf(Column amount) {
    Column companion = header.companionOf(amount);
    if (companion == null) {
      return "";
    }
    String cell = get(companion);
    return companion.title().isEmpty() && !Currencies.isCurrency(cell) ? "" : cell;
  }
}
