package dev.dibs.cli.csv.kind;

import static dev.dibs.cli.csv.sheet.Cells.hasDigit;
import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.kind.Entry.Flow;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Header;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.NumberCell;
import dev.dibs.cli.csv.sheet.Row;
import dev.dibs.cli.csv.sheet.Sheet;
import dev.dibs.cli.output.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells what a row does to a holding. What could be one thing or another is an error. */
public final class RowKinds {
  private static final int REMEMBERED_SIDES = 1000;

  public enum Kind {
    BUY,
    SELL,
    /** A trade whose quantity's sign gives its side. */
    SIGNED,
    /** Tokens that came at no cost. */
    FREE,
    WITHDRAWAL,
    SPLIT,
    /** The fee of a trade that has a row of its own. */
    CHARGE,
    /** A tax on a token, which is a trade's only if there is one that day. */
    TAX,
    /** A trade of the money that --cash names. It posts nothing. */
    EXCHANGE,
    OTHER;

    public boolean isSkipped() {
      return this == EXCHANGE || this == OTHER;
    }

    public boolean isTrade() {
      return this == BUY || this == SELL || this == SIGNED;
    }
  }

  private record Word(Meaning meaning, @Nullable Kind chosen) {}

  private final ImportOptions options;
  private final Money money;
  private final boolean signed;
  private final boolean exported;
  private final boolean signOfTotalTells;
  private final Map<List<String>, Kind> chosen = new HashMap<>();
  private final Map<String, Word> remembered = new HashMap<>();

  /** Where it is {@code signed}, a row whose word says nothing else is a trade. */
  public RowKinds(Header header, ImportOptions options, Money money, boolean signed) {
    this.options = options;
    this.money = money;
    this.signed = signed;
    this.exported = header.isExport();
    Column side = header.columnOf(Field.SIDE);
    this.signOfTotalTells = side != null && side.equals(header.columnOf(Field.TOTAL));
    options.sides.forEach((word, meaning) -> chosen.put(Cells.words(word), kindNamed(meaning)));
  }

  public Kind of(Entry entry) {
    Row row = entry.row();
    if (options.skipRows.contains(row.number()) || isNotDone(row)) {
      return Kind.OTHER;
    }
    Word word = wordOf(entry.word());
    Kind kind = word.chosen() != null ? asChosen(entry, word.chosen()) : of(entry, word.meaning());
    return kind.isTrade() && money.isCash(entry.token()) ? Kind.EXCHANGE : kind;
  }

  /** Whether --side gave the row its kind. */
  public boolean isChosen(Entry entry) {
    return wordOf(entry.word()).chosen() != null;
  }

  public Meaning meaningOf(Entry entry) {
    return wordOf(entry.word()).meaning();
  }

  /** What a row that is not a trade is, for the report. */
  public static String describe(Entry entry) {
    Row row = entry.row();
    String status = row.get(Field.STATUS);
    if (isNotDone(Cells.words(status))) {
      return status;
    }
    return entry.word().isEmpty() || NumberCell.parse(entry.word()) != null
        ? String.join(" ", row.cells()).strip().replaceAll(" +", " ")
        : entry.word();
  }

  private Kind asChosen(Entry entry, Kind kind) {
    boolean priced = kind.isTrade() && hasDigit(entry.row().get(Field.UNIT_PRICE));
    return priced || (entry.flow() != Flow.ONLY_MONEY && hasToken(entry)) ? kind : Kind.OTHER;
  }

  private Kind of(Entry entry, Meaning meaning) {
    Row row = entry.row();
    if (meaning == Meaning.NOT_DONE || entry.flow() == Flow.ONLY_MONEY) {
      return Kind.OTHER;
    } else if (entry.flow() == Flow.BOUGHT || entry.flow() == Flow.SOLD) {
      return isTotal(row) ? Kind.OTHER : entry.flow() == Flow.BOUGHT ? Kind.BUY : Kind.SELL;
    } else if (meaning.isTrade() && !signed) {
      return meaning == Meaning.BUY ? Kind.BUY : Kind.SELL;
    } else if (!hasDigit(entry.quantity())) {
      refuseSecondTable(row);
    }
    long numbers =
        Stream.of(row.get(Field.DATE), entry.quantity(), row.get(Field.UNIT_PRICE))
            .filter(Cells::hasDigit)
            .count();
    if (signOfTotalTells) {
      return isNonZero(entry.quantity()) && !isTotal(row) ? bySignOfTotal(entry) : Kind.OTHER;
    } else if (signed
        && (meaning.isTrade() || meaning == Meaning.UNKNOWN || meaning == Meaning.SWAP)) {
      boolean onlyMoney =
          entry.token().isEmpty() && hasDigit(entry.quantity()) && !isNonZero(entry.quantity());
      return numbers >= 2 && !onlyMoney && !isTotal(row) ? Kind.SIGNED : Kind.OTHER;
    } else if (entry.word().isEmpty() && numbers == 3) {
      throw new BadRow("the side is empty");
    }
    boolean vague = meaning == Meaning.UNKNOWN || meaning == Meaning.SUMMARY;
    if (vague && !hasDigit(row.get(Field.DATE))) {
      return Kind.OTHER;
    } else if (!hasToken(entry)) {
      // Money is written as one unit at its own price. Any other count may have lost its token.
      boolean counted = isNonZero(entry.quantity()) && !entry.quantity().matches("1([.,]0*)?");
      if (meaning == Meaning.UNKNOWN && numbers == 3 && counted && entry.token().isEmpty()) {
        throw unsettled(entry, "is neither a buy nor a sale", "buy, =sell or =skip");
      }
      return Kind.OTHER;
    }
    return isNonZero(entry.quantity()) ? withQuantity(entry, meaning) : without(entry, meaning);
  }

  private Kind withQuantity(Entry entry, Meaning meaning) {
    boolean priced = isNonZero(entry.row().get(Field.UNIT_PRICE)) || isNonZero(entry.total());
    if (entry.token().isEmpty() && !entry.fault().isEmpty()) {
      throw new BadRow(entry.fault());
    } else if (meaning == Meaning.SPLIT) {
      return Kind.SPLIT;
    } else if (meaning == Meaning.WITHDRAWAL && entry.flow() != Flow.CAME) {
      return Kind.WITHDRAWAL;
    } else if ((meaning == Meaning.PAYOUT || meaning == Meaning.TAX) && priced) {
      return Kind.OTHER;
    } else if (entry.word().isEmpty()) {
      throw new BadRow("the side is empty");
    } else if (meaning == Meaning.SWAP) {
      throw new BadRow(
          "the side %s swaps %s, and the row does not give the other half. Write it as a sale and a buy. If that half is money, use --side %s=buy or =sell, and if the holding stays as it is, =skip"
              .formatted(quote(entry.word()), entry.token(), Cells.argument(entry.word())));
    } else if (meaning == Meaning.FEE) {
      throw unsettled(
          entry,
          "is a fee of " + entry.quantity() + " for " + entry.token(),
          "withdrawal if it was paid in the token, or =fee if it is money that a trade of that day cost");
    }
    String moves = "moves " + entry.quantity() + " " + entry.token();
    throw unsettled(
        entry,
        moves
            + (priced
                ? ", and is neither a buy nor a sale"
                : ", at a cost that the row does not give"),
        priced
            ? "buy or =sell if it is a trade at the row's price, =free if they came at no cost, =withdrawal if they left for nothing, =split, or =skip if the holding is to stay as it is"
            : "free if they came at no cost, =withdrawal if they left for nothing, =split, =buy or =sell if another row of that day has the money, or =skip if the holding is to stay as it is");
  }

  private Kind without(Entry entry, Meaning meaning) {
    if (meaning == Meaning.SPLIT || meaning == Meaning.CORPORATE_ACTION) {
      throw unsettled(
          entry,
          "changes the holding of " + entry.token() + ", but has no quantity",
          "sell if it is the money for what leaves in another row of that day, or =skip if other rows make the change");
    }
    Row row = entry.row();
    boolean charged =
        isNonZero(entry.total())
            || isNonZero(row.get(Field.UNIT_PRICE))
            || row.header().columnsOf(Field.FEE).stream().anyMatch(c -> isNonZero(row.get(c)));
    if (meaning == Meaning.FEE && (charged || !row.header().has(Field.TOTAL))) {
      return Kind.CHARGE;
    }
    return meaning == Meaning.TAX && charged ? Kind.TAX : Kind.OTHER;
  }

  private static Kind bySignOfTotal(Entry entry) {
    NumberCell total = NumberCell.parse(entry.total());
    if (total == null || total.isZero()) {
      throw new BadRow("it has no total whose sign could give the side");
    }
    return total.negative() ? Kind.BUY : Kind.SELL;
  }

  private static BadRow unsettled(Entry entry, String problem, String choices) {
    return new BadRow(
        "the side %s %s. Settle it with --side %s=%s"
            .formatted(quote(entry.word()), problem, Cells.argument(entry.word()), choices));
  }

  private boolean hasToken(Entry entry) {
    String token = entry.token();
    return exported
        || (entry.flow() != Flow.NO_LEGS && token.isEmpty())
        || (token.codePoints().anyMatch(Character::isLetterOrDigit) && !money.isMoney(token));
  }

  public static boolean isNonZero(String text) {
    NumberCell number = text.isEmpty() ? null : NumberCell.parse(text);
    return number == null ? hasDigit(text) : !number.isZero();
  }

  private Word wordOf(String side) {
    Word word = remembered.get(side);
    if (word == null) {
      List<String> words = Cells.words(side);
      word = new Word(Meaning.of(words), side.isEmpty() ? null : chosen.get(words));
      if (remembered.size() < REMEMBERED_SIDES) {
        remembered.put(side, word);
      }
    }
    return word;
  }

  private void refuseSecondTable(Row row) {
    // A row with a date is no header, and reading it as one takes long.
    if (hasDigit(row.get(Field.DATE))) {
      return;
    }
    Header header = new Header(row.cells(), options);
    if (header.likeness() >= Sheet.HEADER_LIKENESS && !header.hasSameLayoutAs(row.header())) {
      throw new BadRow("a second table starts here, with other columns. Give it a file of its own");
    }
  }

  private static boolean isNotDone(Row row) {
    String status = row.get(Field.STATUS);
    if (status.isEmpty()) {
      return false;
    }
    List<String> words = Cells.words(status);
    boolean notDone = isNotDone(words);
    if (notDone && words.stream().anyMatch(word -> word.startsWith("partial"))) {
      throw new BadRow(
          "the status "
              + quote(status)
              + " leaves open how much was traded. If the quantity is right, add --column status=");
    }
    return notDone;
  }

  private static boolean isNotDone(List<String> status) {
    return status.equals(List.of("open")) || Meaning.isNotDone(status);
  }

  private static boolean isTotal(Row row) {
    return !hasDigit(row.get(Field.DATE))
        && row.cells().stream().anyMatch(cell -> Meaning.isNoTrade(Cells.words(cell)));
  }

  private static Kind kindNamed(String meaning) {
    return switch (String.join(" ", Cells.words(meaning))) {
      case "buy" -> Kind.BUY;
      case "sell" -> Kind.SELL;
      case "free" -> Kind.FREE;
      case "withdrawal" -> Kind.WITHDRAWAL;
      case "split" -> Kind.SPLIT;
      case "fee" -> Kind.CHARGE;
      case "skip" -> Kind.OTHER;
      default ->
          throw Failure.badInput(
              "--side takes WORD=buy, =sell, =free, =withdrawal, =split, =fee or =skip");
    };
  }
}
