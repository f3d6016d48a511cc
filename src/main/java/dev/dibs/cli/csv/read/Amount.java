package dev.dibs.cli.csv.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.Currencies;
import dev.dibs.cli.csv.sheet.NumberCell;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/**
 * A cell's number, read as its file writes numbers.
 *
 * @param size without the sign, and with as many decimal places as were written
 */
record Amount(BigDecimal size, boolean negative, String unit) {
  static final Amount ZERO = new Amount(BigDecimal.ZERO, false, "");

  private static final int DIGITS_EACH_SIDE = 24;
  private static final Pattern NOTHING = Pattern.compile("[-–—]*");

  static Amount of(String what, String text, Conventions conventions) {
    NumberCell number = NumberCell.parse(text);
    if (number == null) {
      throw new BadRow(
          "the " + what + (text.isEmpty() ? " is empty" : " " + quote(text) + " is not a number"));
    }
    BigDecimal size = conventions.sizeOf(number, what, text);
    return new Amount(size, number.negative() && size.signum() != 0, number.unit());
  }

  static Amount money(String what, String text, Conventions conventions) {
    Amount amount = of(what, text, conventions);
    String unit = amount.unit();
    if (!unit.isEmpty() && !Currencies.isCurrency(unit) && !Currencies.isPence(unit)) {
      throw new BadRow(
          "the %s %s has %s, which is not a currency".formatted(what, quote(text), quote(unit)));
    }
    return amount;
  }

  static Amount price(String what, String text, Conventions conventions) {
    Amount price = money(what, text, conventions);
    if (price.negative()) {
      throw new BadRow("the " + what + " " + quote(text) + " is negative");
    }
    return price;
  }

  static boolean isNothing(String text) {
    return text.isEmpty() || NOTHING.matcher(text).matches();
  }

  /** The number as the ledger takes it. */
  static String plain(String what, BigDecimal value) {
    BigDecimal exact = value.stripTrailingZeros();
    if (exact.scale() > DIGITS_EACH_SIDE || exact.precision() - exact.scale() > DIGITS_EACH_SIDE) {
      throw new BadRow(
          "the " + what + " " + exact + " has over 24 digits on one side of the point");
    }
    return exact.toPlainString();
  }

  boolean isZero() {
    return size.signum() == 0;
  }
}
