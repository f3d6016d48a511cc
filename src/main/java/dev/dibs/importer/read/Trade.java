package dev.dibs.importer.read;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.cell.Cells;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;

/**
 * A row that has been understood.
 *
 * @param key empty until the plan gives it one, unless the file did
 */
public record Trade(
    long row, Position position, When when, Terms terms, String key, Labels labels, Origin origin) {
  private static final int PLACES = 24;

  public record Position(String account, String token) {}

  /**
   * When a trade was made.
   *
   * @param micros the instant, which orders the trades of a day
   * @param minute the time that goes into the key. It does not depend on --time-zone, and has no
   *     seconds because a spreadsheet drops them when it saves the file.
   */
  public record When(LocalDate date, long micros, long minute, boolean timed) {}

  public enum Side {
    BUY,
    SELL,
    WITHDRAWAL,
    SPLIT,
    TRANSFER_OUT,
    TRANSFER_IN,
    /** A fee in a row of its own. It joins its trade, and is never posted alone. */
    CHARGE;

    private final String label = name().toLowerCase(Locale.ROOT);

    public String label() {
      return label;
    }

    public boolean isPriced() {
      return this == BUY || this == SELL;
    }

    public boolean isTransfer() {
      return this == TRANSFER_OUT || this == TRANSFER_IN;
    }
  }

  /** A unit price, or what the whole quantity came to before the fee. */
  public record Price(String value, boolean total) {
    public static final Price NONE = new Price("", false);

    static Price of(String what, BigDecimal value, boolean total) {
      return new Price(checked(what, value), total);
    }

    static Price of(JsonNode transaction, String unitField, String totalField) {
      boolean total = transaction.hasNonNull(totalField);
      return new Price(text(transaction, total ? totalField : unitField), total);
    }

    static Price parse(String canonical) {
      return new Price(canonical.replace("=", ""), canonical.startsWith("="));
    }

    public boolean isNone() {
      return value.isEmpty();
    }

    String canonical() {
      return total ? "=" + value : value;
    }
  }

  /** Decimals are plain, with no trailing zeros. A split's quantity may be negative, or a ratio. */
  public record Terms(
      Side side, String quantity, Price price, String fee, Price local, String localFee) {
    /** With no prices or fees. */
    public static Terms moving(Side side, String quantity) {
      return new Terms(side, quantity, Price.NONE, "0", Price.NONE, "0");
    }

    public static Terms buy(String quantity, Price price, String fee) {
      return new Terms(Side.BUY, quantity, price, fee, Price.NONE, "0");
    }

    /** From an item of list-transactions, or its original. */
    public static Terms of(JsonNode transaction) {
      Side side = Side.valueOf(text(transaction, "side").toUpperCase(Locale.ROOT));
      if (!side.isPriced()) {
        return moving(
            side, text(transaction, transaction.hasNonNull("ratio") ? "ratio" : "quantity"));
      }
      return new Terms(
          side,
          text(transaction, "quantity"),
          Price.of(transaction, "unitPrice", "total"),
          text(transaction, "fee"),
          Price.of(transaction, "localUnitPrice", "localTotal"),
          Cells.firstOf(text(transaction, "localFee"), "0"));
    }

    public static Terms parse(String canonical) {
      String[] parts = canonical.split("\\|", -1);
      Side side = Side.valueOf(parts[0].toUpperCase(Locale.ROOT));
      return new Terms(
          side, parts[1], Price.parse(parts[2]), parts[3], Price.parse(parts[4]), parts[5]);
    }

    Terms with(String newQuantity, String moreFee) {
      String fees = plain(new BigDecimal(fee).add(new BigDecimal(moreFee)));
      return new Terms(side, newQuantity, price, fees, local, localFee);
    }

    public boolean isRatio() {
      return quantity.indexOf(':') >= 0;
    }

    /** What is held after it, if this was held before. */
    public BigDecimal after(BigDecimal held) {
      if (isRatio()) {
        String[] parts = quantity.split(":", 2);
        return held.multiply(new BigDecimal(parts[0]))
            .divide(new BigDecimal(parts[1]), PLACES, RoundingMode.HALF_UP);
      }
      boolean leaves = side == Side.SELL || side == Side.WITHDRAWAL || side == Side.TRANSFER_OUT;
      return leaves ? held.subtract(new BigDecimal(quantity)) : held.add(new BigDecimal(quantity));
    }

    /** What the whole quantity came to, before the fee. */
    public BigDecimal gross() {
      BigDecimal value = new BigDecimal(price.value());
      return price.total() ? value : value.multiply(new BigDecimal(quantity));
    }

    /** What a buy cost or a sale fetched, after its fee. */
    public BigDecimal money() {
      BigDecimal charge = new BigDecimal(fee);
      return side == Side.SELL ? gross().subtract(charge) : gross().add(charge);
    }

    /** Keys in ledgers everywhere are made from this text, so its form can never change. */
    public String canonical() {
      return String.join(
          "|", side.label(), quantity, price.canonical(), fee, local.canonical(), localFee);
    }

    /** As fields of a post or a correction. */
    public ObjectNode addTo(ObjectNode request) {
      request.put("side", side.label()).put(isRatio() ? "ratio" : "quantity", quantity);
      if (!price.isNone()) {
        request.put(price.total() ? "total" : "unitPrice", price.value()).put("fee", fee);
      }
      if (!local.isNone()) {
        request
            .put(local.total() ? "localTotal" : "localUnitPrice", local.value())
            .put("localFee", localFee);
      }
      return request;
    }
  }

  /**
   * What is posted besides the terms. Each may be empty.
   *
   * @param currency may be a sign, such as $, which is checked but not posted
   * @param reason why it is backdated
   */
  public record Labels(String currency, String localCurrency, String memo, String reason) {}

  /** What a trade's terms do not tell about its row. */
  public enum Role {
    PLAIN,
    /** A split, or one of the two rows of one. */
    LEG,
    /** A split from two unsigned rows, which only the amount held can confirm. */
    OLD_AND_NEW,
    /** The withdrawal of a fee that was paid in a token. */
    TOKEN_FEE
  }

  /**
   * What the plan needs to know of a row besides the trade. Each text may be empty.
   *
   * @param pair the name that the token was taken from
   * @param id the broker's
   * @param link what both sides of a transfer share; of a split, the amount held before it; of a
   *     split by ratio, the size of the change that its row gives
   * @param cells the whole row, which the ledger may have under another reading
   */
  public record Origin(
      Role role, String kind, String pair, String id, String link, List<String> cells) {
    Origin ofSplit(Role newRole, String before) {
      return new Origin(newRole, kind, pair, id, before, cells);
    }
  }

  Trade with(Terms newTerms, Origin newOrigin) {
    return new Trade(row, position, when, newTerms, key, labels, newOrigin);
  }

  public Trade with(String newKey, Labels newLabels) {
    return new Trade(row, position, when, terms, newKey, newLabels, origin);
  }

  public Trade withKey(String newKey) {
    return with(newKey, labels);
  }

  public Side side() {
    return terms.side;
  }

  public LocalDate date() {
    return when.date;
  }

  public String token() {
    return position.token;
  }

  public ObjectNode toRequest() {
    ObjectNode request =
        terms.addTo(object("date", date(), "account", position.account(), "token", token()));
    request.put("key", key).put("currency", labels.currency()).put("memo", labels.memo());
    request.put("localCurrency", labels.localCurrency()).put("reason", labels.reason());
    request.properties().removeIf(field -> field.getValue().asText().isEmpty());
    return labels.reason().isEmpty() ? request : request.put("backdate", true);
  }

  public static String plain(BigDecimal value) {
    return value.stripTrailingZeros().toPlainString();
  }

  /** The number as the ledger takes it. */
  static String checked(String what, BigDecimal value) {
    BigDecimal exact = value.stripTrailingZeros();
    if (exact.scale() > PLACES || exact.precision() - exact.scale() > PLACES) {
      throw BadRow.of(what, exact.toString(), "has over 24 digits on one side of the point");
    }
    return exact.toPlainString();
  }
}
