package dev.dibs.cli.csv.sheet;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.output.Failure;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which column holds which field. Only the fee and the exchange rate may have several. */
public final class Header {
  private static final List<Field> ESSENTIAL =
      List.of(Field.DATE, Field.TOKEN, Field.SIDE, Field.QUANTITY, Field.UNIT_PRICE);
  private static final List<Field> LEGS =
      List.of(Field.SENT, Field.RECEIVED, Field.SENT_CURRENCY, Field.RECEIVED_CURRENCY);

  private final List<Column> columns = new ArrayList<>();
  private final Map<Field, List<Column>> columnsOfField = new EnumMap<>(Field.class);
  private final Set<Field> named = EnumSet.noneOf(Field.class);
  private final List<String> faults = new ArrayList<>();
  private final List<@Nullable Column> companions = new ArrayList<>();
  private final int cellCount;
  private final long likeness;
  private @Nullable Column sideSetAside;

  /** Reads any row as a header. {@link #likeness} tells whether it is one. */
  public Header(List<String> cells, ImportOptions options) {
    cellCount = cells.size();
    for (int i = 0; i < cells.size(); i++) {
      if (!cells.get(i).isEmpty()) {
        columns.add(Column.of(i, cells.get(i)));
      }
    }
    options.columns.forEach(this::assign);
    for (Field field : Field.values()) {
      boolean onlyInExports = field == Field.LOCAL_TOTAL || field == Field.REASON;
      if (!named.contains(field) && (!onlyInExports || isExport())) {
        columnsOfField.put(field, recognise(field, options));
      }
    }
    if (options.signed) {
      sideSetAside = columnOf(Field.SIDE);
      columnsOfField.put(Field.SIDE, List.of());
    }
    borrow(Field.DATE, Field.TIME);
    likeness = essentials();
    if (options.token != null && has(Field.TOKEN)) {
      faults.add("--token is for a file with no token column. To ignore it, add --column token=");
    }
    guessTheRest(options);
    findCompanions();
  }

  /** How many of a trade's five essential fields it names with their usual headers. */
  public long likeness() {
    return likeness;
  }

  /** Orders rows by how much they look like a header. A guessed column only breaks a tie. */
  long rank() {
    return 10 * likeness + essentials() + (hasLegs() ? 3 : 0);
  }

  /** The fields that it lacks or names twice. Only the rows can tell whether a side is needed. */
  public List<String> faults(ImportOptions options) {
    List<String> all = new ArrayList<>(faults);
    for (Field field : ESSENTIAL) {
      boolean optional =
          field == Field.SIDE
              || (field != Field.DATE && hasLegs())
              || (field == Field.TOKEN && options.token != null)
              || (field == Field.UNIT_PRICE && has(Field.TOTAL));
      if (!has(field) && !optional) {
        String otherwise =
            switch (field) {
              case TOKEN -> ", or give --token NAME if all rows are of one token";
              case UNIT_PRICE -> ", or name each trade's total with --column total=HEADER";
              default -> "";
            };
        all.add(
            "no column for the %s. Name it with --column %1$s=HEADER%s"
                .formatted(field.label(), otherwise));
      }
    }
    return all;
  }

  public boolean has(Field field) {
    return !columnsOf(field).isEmpty();
  }

  /** Whether --column settled the field, perhaps by leaving it out. */
  public boolean isNamed(Field field) {
    return named.contains(field);
  }

  /** Whether a row gives what was sent and what was received, in place of a token and a side. */
  public boolean hasLegs() {
    return has(Field.SENT) && has(Field.RECEIVED);
  }

  /** Whether dibs export wrote it, so that its rows mean exactly what they say. */
  public boolean isExport() {
    Column price = columnOf(Field.LOCAL_UNIT_PRICE);
    return price != null
        && price.title().equals("local_unit_price")
        && columns.stream().anyMatch(column -> column.title().equals("key"));
  }

  public List<Column> columns() {
    return columns;
  }

  public List<Column> columnsOf(Field field) {
    return columnsOfField.getOrDefault(field, List.of());
  }

  public @Nullable Column columnOf(Field field) {
    List<Column> found = columnsOf(field);
    return found.isEmpty() ? null : found.get(0);
  }

  /** The column that would be the side but for --signed. */
  public @Nullable Column sideSetAside() {
    return sideSetAside;
  }

  /** A column such as Type beside Buy/Sell, which says what the rows with no side are. */
  public @Nullable Column secondSide() {
    return unused().stream()
        .filter(column -> has(Field.SIDE) && Field.SIDE.headers().contains(column.letters()))
        .findFirst()
        .orElse(null);
  }

  /** The unused columns whose titles suggest a charge. */
  public List<Column> possibleCharges() {
    return unused().stream().filter(c -> c.holdsFees() || c.looksLikeCharge()).toList();
  }

  @Nullable Column companionOf(Column amount) {
    return companions.get(amount.index());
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
    List<Column> used = new ArrayList<>();
    columnsOfField.values().forEach(used::addAll);
    if (!companions.isEmpty()) {
      used.addAll(used.stream().flatMap(c -> Stream.ofNullable(companionOf(c))).toList());
    }
    return columns.stream().filter(column -> !used.contains(column)).toList();
  }

  private long essentials() {
    return ESSENTIAL.stream().filter(this::has).count();
  }

  private void assign(String flag) {
    String[] fieldAndTitle = flag.split("=", 2);
    if (fieldAndTitle.length < 2) {
      throw Failure.badInput("--column takes FIELD=HEADER, not " + quote(flag));
    }
    Field field = Field.named(fieldAndTitle[0]);
    String wanted = Cells.composed(fieldAndTitle[1].strip());
    List<Column> matches =
        columns.stream().filter(c -> Cells.composed(c.title()).equalsIgnoreCase(wanted)).toList();
    if (matches.size() != 1 && !wanted.isEmpty()) {
      faults.add("--column needs one column called " + quote(wanted) + ", not " + matches.size());
    }
    List<Column> earlier = field == Field.FEE && !wanted.isEmpty() ? columnsOf(field) : List.of();
    columnsOfField.put(
        field, Stream.concat(earlier.stream(), matches.stream()).distinct().toList());
    named.add(field);
  }

  private List<Column> recognise(Field field, ImportOptions options) {
    List<Column> free = new ArrayList<>(unused());
    if (field == Field.EXCHANGE_RATE) {
      return free.stream().filter(c -> field.headers().contains(c.letters())).toList();
    } else if (field == Field.TOTAL) {
      // --column side= may name the total, whose sign then tells.
      free.addAll(columnsOf(Field.SIDE));
    } else if (field == Field.CURRENCY) {
      free.removeIf(currency -> columns.stream().anyMatch(c -> Guesses.isCurrencyOf(currency, c)));
    }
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
    boolean anyWillDo =
        field == Field.CURRENCY
            || field == Field.TOTAL_CURRENCY
            || (field == Field.SIDE && options.signed)
            || (field == Field.TOTAL && has(Field.UNIT_PRICE));
    if (!anyWillDo) {
      faults.add(
          "%s could each be the %s. Choose with --column %2$s=HEADER"
              .formatted(
                  String.join(" and ", found.stream().map(c -> quote(c.title())).toList()),
                  field.label()));
    }
    return found.subList(0, 1);
  }

  private void guessTheRest(ImportOptions options) {
    boolean knowsToken = has(Field.TOKEN) || options.token != null;
    if (!knowsToken || !has(Field.QUANTITY) || hasLegs()) {
      LEGS.forEach(field -> guess(field, false));
      // Bare Debit and Credit columns beside a token are only the money.
      if (!hasLegs() || (knowsToken && !has(Field.SENT_CURRENCY) && !isNamed(Field.SENT))) {
        LEGS.forEach(columnsOfField::remove);
      }
    }
    guess(Field.DATE, false);
    if (hasLegs()) {
      Stream.of(Field.TOKEN, Field.QUANTITY, Field.UNIT_PRICE, Field.TOTAL, Field.CURRENCY)
          .forEach(columnsOfField::remove);
      return;
    }
    if (!knowsToken) {
      guess(Field.TOKEN, false);
    }
    guess(Field.UNIT_PRICE, has(Field.TOTAL) && !isNamed(Field.TOTAL));
    guess(Field.QUANTITY, has(Field.TOTAL) && has(Field.UNIT_PRICE));
  }

  private void guess(Field field, boolean checked) {
    if (!has(field) && !isNamed(field)) {
      columnsOfField.put(field, Guesses.of(field, unused(), checked));
    }
  }

  private void findCompanions() {
    for (Column column : columns) {
      while (companions.size() < column.index()) {
        companions.add(null);
      }
      boolean overruled =
          (isNamed(Field.CURRENCY) && columnsOf(Field.UNIT_PRICE).contains(column))
              || (isNamed(Field.FEE_CURRENCY) && columnsOf(Field.FEE).contains(column))
              || (isNamed(Field.TOTAL_CURRENCY) && columnsOf(Field.TOTAL).contains(column));
      Column companion = overruled ? null : Guesses.companionOf(column, columns, cellCount);
      boolean isToken = companion != null && columnsOf(Field.TOKEN).contains(companion);
      companions.add(isToken ? null : companion);
    }
  }

  private void borrow(Field missing, Field lender) {
    if (!has(missing)) {
      columnsOfField.put(missing, columnsOf(lender));
      columnsOfField.put(lender, List.of());
    }
  }
}
