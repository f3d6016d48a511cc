package dev.dibs.ledger;

import dev.dibs.api.Problem;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** The ledger's decimals on their way in and out. */
public final class Decimals {
  private static final int REPLY_PLACES = 18;

  private Decimals() {}

  public static void checkPositive(String field, @Nullable BigDecimal value) {
    if (value != null && value.signum() <= 0) {
      throw Problem.invalid(field, "must be above 0");
    }
  }

  public static void checkNotNegative(String field, @Nullable BigDecimal value) {
    if (value != null && value.signum() < 0) {
      throw Problem.invalid(field, "must not be negative");
    }
  }

  /** Decimals go to the database as text, which the statement casts. */
  public static @Nullable String text(@Nullable BigDecimal value) {
    return value == null ? null : value.toPlainString();
  }

  public static @Nullable BigDecimal parse(@Nullable String text) {
    return text == null ? null : new BigDecimal(text);
  }

  /** The same as {@link #rounded}. */
  static String roundedInSql(String money) {
    return "trim_scale(round(" + money + ", " + REPLY_PLACES + "))";
  }

  public static BigDecimal rounded(BigDecimal money) {
    return money.scale() > REPLY_PLACES
        ? money.setScale(REPLY_PLACES, RoundingMode.HALF_UP)
        : money;
  }

  public static @Nullable BigDecimal roundedOrNull(@Nullable BigDecimal money) {
    return money == null ? null : rounded(money);
  }
}
