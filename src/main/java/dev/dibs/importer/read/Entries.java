package dev.dibs.importer.read;

import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.cell.DateCell;
import dev.dibs.importer.cell.NumberCell;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.format.Meaning;
import dev.dibs.importer.read.Sheet.Row;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds what a row is about, and what the format says that it means. It reads no amounts. */
public final class Entries {
  private static final int REMEMBERED = 10_000;
  private static final Pattern SUMMARY =
      Pattern.compile("(?i)(grand |sub)?(totals?|sum|summe)\\b.*");

  /**
   * A row's subject.
   *
   * @param money the other half of its pair, or its other leg; may be empty
   * @param fault why its token and money cannot be told; may be empty
   */
  public record Entry(
      Row row,
      String kind,
      String token,
      String money,
      String quantity,
      Layout.Value total,
      String fault) {
    public boolean hasQuantity() {
      return NumberCell.isFilled(quantity);
    }
  }

  private record Rule(Pattern pattern, String value) {
    boolean fits(String text) {
      return pattern.matcher(text).matches();
    }

    /** A * never stands for "(no token)" or "(no quantity)", which a line has to spell out. */
    boolean spells(String text) {
      return pattern.pattern().contains("(no ") && fits(text);
    }
  }

  private final Layout layout;
  private final Pairs pairs;
  private final Set<String> cash = new HashSet<>();
  private final List<Rule> kinds;
  private final List<Rule> names;
  private final Map<String, Optional<Meaning>> meanings = new HashMap<>();
  private final Format format;
  private final boolean exact;
  private final boolean splitsPairs;
  private final boolean upperCase;
  private final boolean sideIsTotal;
  private final boolean hasLegs;

  public Entries(Format format, Layout layout) {
    this.format = format;
    this.layout = layout;
    format.items("cash").forEach(code -> cash.add(code.toUpperCase(Locale.ROOT)));
    pairs = new Pairs(cash, layout.columnsOf(Field.TOKEN));
    kinds = rules("row");
    names = rules("token");
    exact = format.is("exact", "yes");
    splitsPairs = format.is("pairs", "yes");
    upperCase = format.is("upper_case", "yes");
    sideIsTotal = layout.has(Field.SIDE) && format.values("side").equals(format.values("total"));
    hasLegs = layout.has(Field.SENT) && layout.has(Field.RECEIVED);
  }

  public boolean hasLegs() {
    return hasLegs;
  }

  public Entry of(Row row) {
    String kind = "";
    for (Layout.Source source : layout.sources(Field.SIDE)) {
      kind = (kind.isEmpty() ? "" : kind + " ") + layout.value(source, row).text();
    }
    kind = Cells.spaced(kind);
    if (hasLegs) {
      return ofLegs(row, kind);
    }
    NumberCell total = sideIsTotal ? NumberCell.parse(kind) : null;
    String name = layout.get(Field.TOKEN, row);
    Pairs.Pair pair = splitsPairs ? pairs.of(Cells.composed(name)) : new Pairs.Pair(name, "", "");
    layout.turnTo(pair.token(), Cells.firstOf(layout.get(Field.CURRENCY, row), pair.money()));
    return new Entry(
        row,
        total == null ? kind : total.negative() ? "-" : "+",
        tokenOf(pair.token()),
        pair.money(),
        layout.get(Field.QUANTITY, row),
        layout.value(Field.TOTAL, row),
        pair.fault());
  }

  /** Null if the format does not list the row's kind. The first line that fits counts. */
  public @Nullable Meaning meaningOf(Entry entry) {
    return meaningOf(entry.kind(), entry.hasQuantity(), !entry.token().isEmpty());
  }

  /** A row with no status is done. */
  public @Nullable Meaning stateOf(Row row) {
    String status = Cells.spaced(layout.get(Field.STATUS, row));
    return status.isEmpty() ? Meaning.DONE : meaningOf(status, true, true);
  }

  /** Whether it is an order of which nothing was traded. */
  public boolean isUnfilled(Entry entry) {
    boolean empty = !entry.hasQuantity() && !layout.get(Field.STATUS, entry.row()).isEmpty();
    return empty
        && (stateOf(entry.row()) != Meaning.DONE || !NumberCell.isFilled(entry.total().text()));
  }

  private @Nullable Meaning meaningOf(String kind, boolean hasQuantity, boolean hasToken) {
    if (meanings.size() > REMEMBERED) {
      meanings.clear();
    }
    String key = hasQuantity && hasToken ? kind : kind + "\n" + hasQuantity + hasToken;
    return meanings
        .computeIfAbsent(
            key,
            unused ->
                kinds.stream()
                    .filter(
                        rule ->
                            rule.fits(kind)
                                || (!hasQuantity && rule.spells(kind + Format.NO_QUANTITY))
                                || (!hasToken && rule.spells(Format.NO_TOKEN)))
                    .findFirst()
                    .map(rule -> Meaning.valueOf(rule.value().toUpperCase(Locale.ROOT))))
        .orElse(null);
  }

  /** Whether the ledger keeps no position in it, as --cash says. */
  public boolean isCash(String name) {
    return !cash.isEmpty() && cash.contains(name.toUpperCase(Locale.ROOT));
  }

  /** Whether a row that is no trade moves only money if it moves this. */
  public boolean isMoney(String name) {
    return name.isEmpty()
        || isCash(name)
        || (!exact
            && (Currencies.isFiat(name)
                || Currencies.isSign(name)
                || name.equalsIgnoreCase("cash")));
  }

  /** Whether it is a footer, a remark or the header again, and so no row of the table. */
  public boolean isAside(Entry entry) {
    String date = layout.get(Field.DATE, entry.row());
    if (!layout.has(Field.DATE)
        || (!date.isEmpty()
            && (Character.isDigit(date.charAt(0)) || DateCell.parse(date) != null))) {
      return false;
    }
    boolean sums = entry.row().cells().stream().anyMatch(cell -> SUMMARY.matcher(cell).matches());

    Meaning meaning = entry.kind().isEmpty() ? null : meaningOf(entry.kind(), true, true);
    boolean listed =
        meaning != null
            && meaning != Meaning.MONEY
            && Cells.hasDigit(String.join("", entry.row().cells()));
    boolean unnamed =
        entry.token().isEmpty()
            && entry.kind().isEmpty()
            && layout.get(Field.UNIT_PRICE, entry.row()).isEmpty();
    return !listed
        && (unnamed
            || !Cells.hasDigit(entry.quantity())
            || (sums && (entry.kind().isEmpty() || entry.token().isEmpty())));
  }

  /** Whether it is the first row after the table. */
  public Predicate<Row> end() {
    Pattern end = format.says("end") ? Format.wildcard(format.value("end")) : null;
    return row -> end != null && end.matcher(row.cells().get(0)).matches();
  }

  String tokenOf(String written) {
    String name = exact ? written : Cells.isNothing(written) ? "" : Cells.composed(written);
    for (Rule rule : names) {
      Matcher match = rule.pattern().matcher(name);
      // A rule such as *–* = *-* mends one place at a time.
      for (int round = 0; round < 5 && match.matches(); round++) {
        name = rule.value();
        for (int group = 1; group <= match.groupCount(); group++) {
          name = name.replaceFirst("\\*", Matcher.quoteReplacement(match.group(group)));
        }
        match = rule.pattern().matcher(name);
      }
    }
    return upperCase ? name.toUpperCase(Locale.ROOT) : name;
  }

  /** Of what was sent and what was received, one is the token. Its quantity gets its sign. */
  private Entry ofLegs(Row row, String kind) {
    String sent = layout.get(Field.SENT, row);
    String received = layout.get(Field.RECEIVED, row);
    String out = legCurrency(Field.SENT_CURRENCY, Field.SENT, row);
    String in = legCurrency(Field.RECEIVED_CURRENCY, Field.RECEIVED, row);
    boolean sends = NumberCell.isFilled(sent);
    boolean both = sends && NumberCell.isFilled(received);
    boolean leaves = both ? moneyRank(in) > moneyRank(out) : sends;
    String token = leaves ? out : in;
    String fault = "";
    if ((sends && out.isEmpty()) || (NumberCell.isFilled(received) && in.isEmpty())) {
      token = "?";
      fault = "one of its amounts has no currency";
    } else if (both
        && (moneyRank(in) == moneyRank(out)
            ? !isMoney(in)
            : Math.max(moneyRank(in), moneyRank(out)) < 2)) {
      fault =
          "it swaps %s and %s, and the file does not say what that was worth in money. If one is your money, name it with --cash CUR"
              .formatted(out, in);
    }
    String size = (leaves ? sent : received).replaceFirst("^[-−]", "");
    return new Entry(
        row,
        Cells.firstOf(kind, both ? "Trade" : sends ? "Sent" : "Received"),
        tokenOf(token),
        both ? (leaves ? in : out) : "",
        leaves ? "-" + size : size,
        new Layout.Value(both ? (leaves ? received : sent) : "", ""),
        fault);
  }

  private String legCurrency(Field currency, Field amount, Row row) {
    Layout.Value value = layout.value(amount, row);
    NumberCell number = NumberCell.parse(value.text());
    return Cells.firstOf(
        layout.get(currency, row),
        number == null ? "" : Currencies.code(number.unit()),
        value.currency());
  }

  private int moneyRank(String name) {
    return isCash(name) ? 3 : Currencies.rank(name);
  }

  private List<Rule> rules(String part) {
    return format.rules(part).stream()
        .flatMap(
            line ->
                Format.split(line.subject()).stream()
                    .map(
                        text ->
                            new Rule(
                                Format.wildcard(text.equals("\"\"") ? "" : Cells.spaced(text)),
                                line.value())))
        .toList();
  }
}
