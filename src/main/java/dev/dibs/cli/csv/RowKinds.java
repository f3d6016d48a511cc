package dev.dibs.cli.csv;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Header;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.Row;
import dev.dibs.cli.csv.sheet.Sheet;
import dev.dibs.cli.output.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells trades from the other rows of an export. What could be either is an error, not a guess. */
final class RowKinds {
  private static final int REMEMBERED_SIDES = 1000;
  private static final Set<String> BUYS =
      words("buy buys bought purchase purchased bot kauf achat compra koop");
  private static final Set<String> SELLS =
      words("sell sells sold sale sld verkauf vente venta verkoop");
  private static final Set<String> NOT_TRADES =
      words(
          "deposit deposits withdraw withdrawal withdrawals transfer send sent receive received"
              + " dividend dividends div interest staking stake unstake reward rewards airdrop"
              + " income earn bonus mining gift fee fees tax rebate cashback split journal wire"
              + " total totals subtotal sum balance einzahlung auszahlung dividende");
  private static final Set<String> NOT_DONE =
      words(
          "cancel canceled cancelled failed rejected expired pending unfilled void voided reversed"
              + " reversal");

  enum Kind {
    BUY,
    SELL,
    /** A trade whose quantity's sign gives its side. */
    SIGNED,
    OTHER
  }

  private final ImportOptions options;
  private final Map<List<String>, Kind> chosen = new HashMap<>();
  private final Map<String, Kind> remembered = new HashMap<>();

  RowKinds(ImportOptions options) {
    this.options = options;
    options.sides.forEach((side, meaning) -> chosen.put(Cells.words(side), kindNamed(meaning)));
  }

  Kind of(Row row) {
    if (isNotDone(row)) {
      return Kind.OTHER;
    }
    String side = row.get(Field.SIDE);
    Kind kind = side.isEmpty() ? null : ofSide(side);
    if (kind != null) {
      return kind;
    }
    if (!Cells.hasDigit(row.get(Field.QUANTITY))) {
      refuseSecondTable(row);
    }
    long numbers =
        List.of(Field.DATE, Field.QUANTITY, Field.UNIT_PRICE).stream()
            .filter(field -> Cells.hasDigit(row.get(field)))
            .count();
    if (!row.header().has(Field.SIDE)) {
      return numbers >= 2 && !isTotal(row) ? Kind.SIGNED : Kind.OTHER;
    } else if (numbers < 3) {
      return Kind.OTHER;
    }
    throw new BadRow(
        side.isEmpty()
            ? "the side is empty"
            : "the side %s is neither a buy nor a sale. Settle it with --side %1$s=buy, =sell or =skip; or use --signed if the sign of the quantity tells"
                .formatted(quote(side)));
  }

  /** What a row that is not a trade is, for the report. */
  static String describe(Row row) {
    if (isNotDone(row)) {
      return row.get(Field.STATUS);
    }
    String side = row.get(Field.SIDE);
    return side.isEmpty() ? String.join(" ", row.cells()).strip().replaceAll(" +", " ") : side;
  }

  private @Nullable Kind ofSide(String side) {
    Kind kind = remembered.get(side);
    if (kind == null) {
      List<String> words = Cells.words(side);
      kind = chosen.containsKey(words) ? chosen.get(words) : ofWords(words);
      if (kind != null && remembered.size() < REMEMBERED_SIDES) {
        remembered.put(side, kind);
      }
    }
    return kind;
  }

  private static @Nullable Kind ofWords(List<String> words) {
    boolean buys = words.equals(List.of("b")) || words.stream().anyMatch(BUYS::contains);
    boolean sells = words.equals(List.of("s")) || words.stream().anyMatch(SELLS::contains);
    boolean other = words.stream().anyMatch(w -> NOT_TRADES.contains(w) || NOT_DONE.contains(w));
    if (buys != sells && !other) {
      return buys ? Kind.BUY : Kind.SELL;
    }
    return other && !buys && !sells ? Kind.OTHER : null;
  }

  private void refuseSecondTable(Row row) {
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
    boolean notDone = words.equals(List.of("open")) || words.stream().anyMatch(NOT_DONE::contains);
    if (notDone && words.stream().anyMatch(word -> word.startsWith("partial"))) {
      throw new BadRow(
          "the status "
              + quote(status)
              + " leaves open how much was traded. If the quantity is right, add --column status=");
    }
    return notDone;
  }

  private static boolean isTotal(Row row) {
    return !Cells.hasDigit(row.get(Field.DATE))
        && row.cells().stream()
            .flatMap(c -> Cells.words(c).stream())
            .anyMatch(NOT_TRADES::contains);
  }

  private static Kind kindNamed(String meaning) {
    return switch (String.join(" ", Cells.words(meaning))) {
      case "buy" -> Kind.BUY;
      case "sell" -> Kind.SELL;
      case "skip" -> Kind.OTHER;
      default -> throw Failure.badInput("--side takes WORD=buy, WORD=sell or WORD=skip");
    };
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" ", -1));
  }
}
