package dev.dibs.cli.csv.sheet;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.output.Failure;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Which column holds which field. Only the fee may have several, which are added up. */
public final class Header {
  private static final List<Field> ESSENTIAL =
      List.of(Field.DATE, Field.TOKEN, Field.SIDE, Field.QUANTITY, Field.UNIT_PRICE);

  private final List<Column> columns = new ArrayList<>();
  private final Map<Field, List<Column>> columnsOfField = new EnumMap<>(Field.class);
  private final List<String> faults = new ArrayList<>();
  private final int cellCount;

  /** Reads any row as a header. {@link #likeness} tells whether it is one. */
  public Header(List<String> cells, ImportOptions options) {
    cellCount = cells.size();
    for (int i = 0; i < cells.size(); i++) {
      if (!cells.get(i).isEmpty()) {
        columns.add(Column.of(i, cells.get(i)));
      }
    }
    options.columns.forEach((field, title) -> assign(Field.named(field), title));
    if (options.signed) {
      columnsOfField.put(Field.SIDE, List.of());
    }
    for (Field field : Field.values()) {
      if (!columnsOfField.containsKey(field)) {
        columnsOfField.put(field, recognise(field));
      }
    }
    borrow(Field.DATE, Field.TIME);
    if (options.token != null && has(Field.TOKEN)) {
      faults.add("--token is for a file with no token column. To ignore it, add --column token=");
    }
  }

  /** How many of a trade's five essential fields it names. */
  public long likeness() {
    return ESSENTIAL.stream().filter(this::has).count();
  }

  /** Refuses a header that lacks a field or names one twice. The side is the survey's to judge. */
  void check(String place, ImportOptions options) {
    List<String> all = new ArrayList<>(faults);
    for (Field field : ESSENTIAL) {
      boolean optional = field == Field.SIDE || (field == Field.TOKEN && options.token != null);
      if (!has(field) && !optional) {
        String otherwise = field == Field.TOKEN ? ", or give --token NAME" : "";
        all.add(
            "no column for the %s. Name it with --column %1$s=HEADER%s"
                .formatted(field.label(), otherwise));
      }
    }
    if (!all.isEmpty()) {
      String titles = String.join(", ", columns.stream().map(c -> quote(c.title())).toList());
      throw Failure.badInput(
          place + " is the header (" + titles + "):\n  " + String.join("\n  ", all));
    }
  }

  public boolean has(Field field) {
    return !columnsOf(field).isEmpty();
  }

  public List<Column> columnsOf(Field field) {
    return columnsOfField.getOrDefault(field, List.of());
  }

  /** The number of cells up to the last that has a title. */
  public int width() {
    return columns.isEmpty() ? 0 : columns.get(columns.size() - 1).index() + 1;
  }

  public int cellCount() {
    return cellCount;
  }

  public boolean hasSameLayoutAs(Header other) {
    return columnsOfField.equals(other.columnsOfField);
  }

  public List<Column> unused() {
    return columns.stream()
        .filter(column -> columnsOfField.values().stream().noneMatch(used -> used.contains(column)))
        .toList();
  }

  private void assign(Field field, String title) {
    String wanted = Cells.composed(title.strip());
    List<Column> matches =
        columns.stream().filter(c -> Cells.composed(c.title()).equalsIgnoreCase(wanted)).toList();
    if (matches.size() != 1 && !wanted.isEmpty()) {
      faults.add("--column needs one column called " + quote(title) + ", not " + matches.size());
    }
    columnsOfField.put(field, matches);
  }

  private List<Column> recognise(Field field) {
    List<Column> free = unused();
    List<Column> fees =
        field == Field.FEE ? free.stream().filter(Column::holdsFees).toList() : List.of();
    Stream<List<Column>> byHeader =
        field.headers().stream()
            .map(header -> free.stream().filter(c -> c.letters().equals(header)).toList());
    List<Column> found =
        Stream.concat(Stream.of(fees), byHeader)
            .filter(matches -> !matches.isEmpty())
            .findFirst()
            .orElse(List.of());
    if (found.stream().map(Column::letters).distinct().count() == found.size()) {
      return found;
    }
    if (field != Field.CURRENCY) {
      faults.add(
          "%s could each be the %s. Choose with --column %2$s=HEADER"
              .formatted(
                  String.join(" and ", found.stream().map(c -> quote(c.title())).toList()),
                  field.label()));
    }
    return found.subList(0, 1);
  }

  private void borrow(Field missing, Field lender) {
    if (!has(missing)) {
      columnsOfField.put(missing, columnsOf(lender));
      columnsOfField.put(lender, List.of());
    }
  }
}
