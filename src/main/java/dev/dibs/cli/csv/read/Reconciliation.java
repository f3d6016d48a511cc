package dev.dibs.cli.csv.read;

import static java.math.BigDecimal.ONE;
import static java.math.BigDecimal.ZERO;

import dev.dibs.cli.csv.read.Charges.Fees;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks quantity × price ± fee against a row's total. Each figure may be off by one in its last
 * place, since some files round and others cut off.
 *
 * @param totalPlaces the most decimal places of any total in the file
 */
record Reconciliation(
    boolean buy, BigDecimal quantity, BigDecimal price, BigDecimal total, int totalPlaces) {
  /** A price of 30 is 30.00, not anything from 29 to 31. */
  private static final int CENTS = 2;

  private static final int CONVERTED_PLACES = 12;

  /** From the price's currency to the total's. A file does not say which way its rate goes. */
  record Rate(BigDecimal value, boolean divides, boolean exact) {
    static final Rate SAME = new Rate(ONE, false, true);
    static final Rate PENCE = new Rate(new BigDecimal("0.01"), false, true);

    BigDecimal toTotal(BigDecimal amount) {
      return divides ? amount.divide(value, MathContext.DECIMAL128) : amount.multiply(value);
    }

    BigDecimal toPrice(BigDecimal amount) {
      return divides
          ? amount.multiply(value)
          : amount.divide(value, CONVERTED_PLACES, RoundingMode.HALF_UP);
    }
  }

  /**
   * A reading under which the figures agree.
   *
   * @param fee all of it, in the price's currency
   */
  record Match(Rate rate, BigDecimal fee, boolean includesFee, boolean converted, BigDecimal gap) {}

  /** The reading that comes closest, or null if under none do they agree. */
  @Nullable Match best(Fees fees, List<Rate> rates) {
    Match best = null;
    for (Rate rate : rates) {
      boolean same = rate.equals(Rate.SAME);
      if (same && fees.foreign().signum() != 0) {
        continue;
      }
      BigDecimal own = fees.own().add(fees.unlabelled());
      best = closer(best, match(rate, own, fees.foreign(), true));
      if (!same && fees.unlabelled().signum() != 0) {
        best = closer(best, match(rate, fees.own(), fees.foreign().add(fees.unlabelled()), true));
      }
      if (fees.money().signum() != 0) {
        best = closer(best, match(rate, own, fees.foreign(), false));
      }
      if (same && best != null) {
        break;
      }
    }
    return best;
  }

  /** What the row would come to with this fee, in the price's currency. */
  BigDecimal net(BigDecimal fee) {
    return quantity.multiply(price).add(buy ? fee : fee.negate()).abs();
  }

  private @Nullable Match match(Rate rate, BigDecimal own, BigDecimal foreign, boolean withFee) {
    BigDecimal fee = foreign.signum() == 0 ? own : own.add(rate.toPrice(foreign));
    BigDecimal expected = rate.toTotal(net(withFee ? fee : ZERO));
    BigDecimal gap = expected.subtract(total).abs();
    return gap.signum() == 0 || gap.compareTo(tolerance(rate, expected)) <= 0
        ? new Match(rate, fee, withFee, foreign.signum() != 0, gap)
        : null;
  }

  private BigDecimal tolerance(Rate rate, BigDecimal expected) {
    BigDecimal slack = quantity.movePointLeft(Math.max(price.scale(), CENTS));
    // A quantity with few places is a count, or a round order, and so exact.
    if (quantity.stripTrailingZeros().scale() > CENTS) {
      slack = slack.add(price.movePointLeft(quantity.scale()));
    }
    slack = rate.toTotal(slack);
    if (!rate.exact()) {
      BigDecimal step = ONE.movePointLeft(Math.max(rate.value().scale(), 2 * CENTS));
      slack = slack.add(expected.multiply(step).divide(rate.value(), MathContext.DECIMAL64));
    }
    int places = Math.max(total.scale(), Math.min(totalPlaces, CENTS));
    boolean rounded = places >= CENTS || expected.stripTrailingZeros().scale() > places;
    return rounded ? slack.add(ONE.movePointLeft(places)) : slack;
  }

  private static @Nullable Match closer(@Nullable Match one, @Nullable Match other) {
    return one == null || (other != null && other.gap().compareTo(one.gap()) < 0) ? other : one;
  }
}
