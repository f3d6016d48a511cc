package dev.dibs.cli.csv.kind;

import static dev.dibs.cli.csv.sheet.Cells.firstOf;

import dev.dibs.cli.csv.kind.Entry.Flow;
import dev.dibs.cli.csv.kind.Pairs.Pair;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Header;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.NumberCell;
import dev.dibs.cli.csv.sheet.Row;
import org.jspecify.annotations.Nullable;

/** Finds a row's token, quantity and money. */
public final class Entries {
  private static final String NO_CURRENCY =
      "a leg has no currency. Name the columns with --column sent_currency=HEADER and --column received_currency=HEADER";

  private record Leg(String amount, String unit, boolean filled) {}

  private final ImportOptions options;
  private final Money money;
  private final Pairs pairs;
  private final @Nullable Column words;
  private final @Nullable Column otherWords;
  private final boolean exported;

  public Entries(Header header, ImportOptions options, Money money, @Nullable Column words) {
    this.options = options;
    this.money = money;
    this.pairs = new Pairs(money, header.columnOf(Field.TOKEN));
    this.words = words;
    this.otherWords = header.secondSide();
    this.exported = header.isExport();
  }

  public Entry of(Row row) {
    if (row.header().hasLegs()) {
      return ofLegs(row);
    }
    String name = options.token != null ? options.token : row.get(Field.TOKEN);
    // A row with a key is taken to come from an export, whose names are exact.
    if (options.token == null && row.get(Field.KEY).isEmpty()) {
      name = Cells.composed(name);
    }
    boolean whole = exported || options.noPairs || options.token != null;
    Pair pair = whole ? new Pair(name, "", "") : pairs.of(name);
    String written = pair.money().isEmpty() ? row.get(Field.TOKEN) : pair.token();
    return new Entry(
        row,
        wordOf(row),
        pair.token(),
        withoutSuffix(row.get(Field.QUANTITY), written),
        row.get(Field.TOTAL),
        pair.money(),
        Flow.NO_LEGS,
        pair.fault());
  }

  private String wordOf(Row row) {
    String word = row.get(words);
    return word.isEmpty() ? row.get(otherWords) : word;
  }

  private Entry ofLegs(Row row) {
    Leg sent = leg(row, Field.SENT, Field.SENT_CURRENCY);
    Leg received = leg(row, Field.RECEIVED, Field.RECEIVED_CURRENCY);
    String word = wordOf(row);
    if (!sent.filled() || !received.filled() || isSame(sent, received)) {
      Leg leg = received.filled() ? received : sent;
      Flow flow = received.filled() ? Flow.CAME : Flow.LEFT;
      word = firstOf(word, !leg.filled() ? "" : received.filled() ? "Received" : "Sent");
      String fault = leg.unit().isEmpty() ? NO_CURRENCY : "";
      return new Entry(row, word, leg.unit(), leg.amount(), "", "", flow, fault);
    }
    boolean sentMoney = isTheMoney(sent.unit(), received.unit());
    boolean receivedMoney = isTheMoney(received.unit(), sent.unit());
    Leg token = sentMoney ? received : sent;
    Leg paid = sentMoney ? sent : received;
    boolean exchange =
        (sentMoney && receivedMoney)
            || (Money.isFiat(token.unit())
                && (Money.isFiat(paid.unit()) || money.isCash(paid.unit())));
    Flow flow = exchange ? Flow.ONLY_MONEY : sentMoney ? Flow.BOUGHT : Flow.SOLD;
    String fault = sentMoney || receivedMoney ? "" : whyNoMoney(sent, received);
    return new Entry(
        row, word, token.unit(), token.amount(), paid.amount(), paid.unit(), flow, fault);
  }

  private boolean isTheMoney(String unit, String other) {
    return money.isNamed()
        ? money.isCash(unit)
        : Money.isFiatOrStable(unit) && Money.rank(unit) > Money.rank(other);
  }

  private String whyNoMoney(Leg sent, Leg received) {
    if (sent.unit().isEmpty() || received.unit().isEmpty()) {
      return NO_CURRENCY;
    }
    String neither = "neither " + sent.unit() + " nor " + received.unit() + " is ";
    return money.isNamed()
        ? neither + money.named() + ", so the file does not say what the swap was worth"
        : neither + "known as money. If one is, name it with --cash CUR";
  }

  private static boolean isSame(Leg one, Leg other) {
    return !one.unit().isEmpty() && one.unit().equalsIgnoreCase(other.unit());
  }

  private static Leg leg(Row row, Field amountField, Field unitField) {
    Column column = row.header().columnsOf(amountField).get(0);
    String text = row.get(column);
    NumberCell number = NumberCell.parse(text);
    String unit =
        firstOf(
            row.get(unitField),
            row.currencyOf(column),
            number == null ? "" : number.unit(),
            column.currency());
    boolean filled = number == null ? Cells.hasDigit(text) : !number.isZero();
    return new Leg(withoutSuffix(text, unit), Cells.composed(unit), filled);
  }

  /** An amount without its token if that is written after it, as in 0.5BTC. */
  public static String withoutSuffix(String amount, String token) {
    int start = amount.length() - token.length();
    boolean suffixed =
        start > 0
            && amount.regionMatches(true, start, token, 0, token.length())
            && token.chars().anyMatch(Character::isLetter)
            && !token.matches("\\d*[eE][-+]?\\d+");
    return suffixed ? amount.substring(0, start).strip() : amount;
  }
}
