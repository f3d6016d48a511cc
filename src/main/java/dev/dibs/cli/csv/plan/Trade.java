package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.output.Terminal;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;

/**
 * A row that has been understood.
 *
 * @param key empty until the plan gives it one, unless the file did
 */
public record Trade(
    long row, Position position, When when, Terms terms, String key, Origin origin) {
  public record Position(String account, String token) {}

  /**
   * When a trade was made.
   *
   * @param micros the instant, which orders the trades
   * @param minute the time that goes into the key. It does not depend on --time-zone, and has no
   *     seconds because a spreadsheet drops them when it saves the file.
   */
  public record When(LocalDate date, long micros, long minute) {}

  public enum Side {
    BUY,
    SELL,
    WITHDRAWAL,
    SPLIT,
    /** A fee in a row of its own. It joins its trade, and is never posted alone. */
    CHARGE;

    private final String label = name().toLowerCase(Locale.ROOT);

    public String label() {
      return label;
    }

    boolean isPriced() {
      return this == BUY || this == SELL;
    }
  }

  /** A unit price, or what the whole quantity came to before the fee. */
  public record Price(String value, boolean total) {
    public static final Price NONE = new Price("", false);

    static Price of(JsonNode transaction, String unitField, String totalField) {
      boolean total = transaction.hasNonNull(totalField);
      return new Price(text(transaction, total ? totalField : unitField), total);
    }

    public boolean isNone() {
      return value.isEmpty();
    }

    private String canonical() {
      return total ? "=" + value : value;
    }
  }

  /** Decimals are plain, with no trailing zeros. Only a split's quantity can be negative. */
  public record Terms(
      Side side, String quantity, Price price, String fee, Price local, String localFee) {
    /** With no prices or fees. */
    public static Terms moving(Side side, String quantity) {
      return new Terms(side, quantity, Price.NONE, "0", Price.NONE, "0");
    }

    /** From an item of list-transactions, or its original. */
    public static Terms of(JsonNode transaction) {
      Side side = Side.valueOf(text(transaction, "side").toUpperCase(Locale.ROOT));
      if (!side.isPriced()) {
        return moving(side, text(transaction, "quantity"));
      }
      return new Terms(
          side,
          text(transaction, "quantity"),
          Price.of(transaction, "unitPrice", "total"),
          text(transaction, "fee"),
          Price.of(transaction, "localUnitPrice", "localTotal"),
          transaction.hasNonNull("localFee") ? text(transaction, "localFee") : "0");
    }

    public Terms plusFee(String more) {
      String sum = plain(new BigDecimal(fee).add(new BigDecimal(more)));
      return new Terms(side, quantity, price, sum, local, localFee);
    }

    /** What it adds to the amount. */
    BigDecimal change() {
      BigDecimal size = new BigDecimal(quantity);
      return side == Side.SELL || side == Side.WITHDRAWAL ? size.negate() : size;
    }

    /** Keys in ledgers everywhere are made from this text, so its form can never change. */
    String canonical() {
      return String.join(
          "|", side.label(), quantity, price.canonical(), fee, local.canonical(), localFee);
    }

    /** As fields of a post or a correction. */
    ObjectNode addTo(ObjectNode request) {
      request.put("side", side.label()).put("quantity", quantity);
      if (!price.isNone()) {
        request.put(price.total() ? "total" : "unitPrice", price.value()).put("fee", fee);
      }
      if (!local.isNone()) {
        request.put(local.total() ? "localTotal" : "localUnitPrice", local.value());
        request.put("localFee", localFee);
      }
      return request;
    }
  }

  /** What a trade's terms do not tell about its row. */
  public enum Role {
    PLAIN,
    /** Its price was written in pence. */
    PENCE,
    /** A split, or one of the two rows of one. */
    LEG,
    REVERSE_LEG,
    TAX,
    /** The withdrawal of a fee that was paid in the token. */
    TOKEN_FEE
  }

  /** The amount that one row of a split says was held before it. */
  record Before(String amount, long otherRow) {
    static final Before UNSAID = new Before("", 0);
  }

  /**
   * What the plan needs to know of a row besides the trade. Each text may be empty.
   *
   * @param pair the name that the token was taken from
   * @param reason why it is backdated
   * @param cells kept only if the ledger may have the row under another reading
   */
  public record Origin(
      Role role, String word, String pair, String reason, Before before, List<String> cells) {
    private static final int LONGEST_CELL = 200;

    public static Origin of(Role role, String word, String pair, String reason) {
      String brief = word.length() > LONGEST_CELL ? Terminal.shorten(word, LONGEST_CELL) : word;
      return new Origin(role, brief, pair, reason, Before.UNSAID, List.of());
    }

    public Origin as(Role other) {
      return new Origin(other, word, pair, reason, before, cells);
    }

    Origin after(Before held) {
      return new Origin(role, word, pair, reason, held, cells);
    }
  }

  public Trade withCells(List<String> cells) {
    List<String> kept =
        cells.stream().filter(c -> !c.isEmpty() && c.length() <= Origin.LONGEST_CELL).toList();
    return with(
        terms,
        new Origin(origin.role, origin.word, origin.pair, origin.reason, origin.before, kept));
  }

  /** As it is posted: with only the reason left of its origin. */
  Trade toPost(String reason) {
    return with(terms, Origin.of(Role.PLAIN, "", "", reason));
  }

  Trade with(Terms newTerms, Origin newOrigin) {
    return new Trade(row, position, when, newTerms, key, newOrigin);
  }

  Trade withKey(String newKey) {
    return new Trade(row, position, when, terms, newKey, origin);
  }

  /** Whether a server from before totals, withdrawals, splits and backdating would refuse it. */
  public boolean needsNewerServer() {
    return !terms.side().isPriced()
        || terms.price().total()
        || terms.local().total()
        || !origin.reason().isEmpty();
  }

  public ObjectNode toRequest() {
    ObjectNode request =
        object("date", when.date(), "account", position.account(), "token", position.token());
    terms.addTo(request).put("key", key);
    return origin.reason().isEmpty()
        ? request
        : request.put("backdate", true).put("reason", origin.reason());
  }

  static String plain(BigDecimal value) {
    return value.stripTrailingZeros().toPlainString();
  }
}
