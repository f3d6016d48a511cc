package dev.dibs.ledger.verify;

import dev.dibs.ledger.Side;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A position's balance, worked out again from its journal. It is written apart from the SQL that
 * keeps the snapshots on purpose: a fault in one shows as a disagreement with the other.
 *
 * @param local null if the position has no local prices
 */
record Recount(BigDecimal amount, Money money, @Nullable Money local) {
  /** The names of {@link #values}, which dibs.journal_to_verify gives in the same order. */
  static final List<String> FIELDS =
      List.of(
          "amount",
          "meanPrice",
          "cost",
          "realizedGain",
          "localMeanPrice",
          "localCost",
          "localRealizedGain");

  private static final int PLACES = 48;
  private static final int AMOUNT_PLACES = 24;

  /** The money of a position in one currency. */
  record Money(BigDecimal mean, BigDecimal cost, BigDecimal gain) {
    static final Money NONE = new Money(BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO);

    Money after(Side side, BigDecimal held, BigDecimal quantity, BigDecimal worth, BigDecimal fee) {
      if (side == Side.SPLIT) {
        return new Money(quotient(cost, held.add(quantity)), cost, gain);
      } else if (side == Side.BUY || side == Side.TRANSFER_IN) {
        BigDecimal paid = cost.add(worth).add(fee);
        return new Money(quotient(paid, held.add(quantity)), paid, gain);
      }
      BigDecimal released = quotient(cost.multiply(quantity), held);
      return new Money(
          mean,
          cost.subtract(released),
          side == Side.SELL ? gain.add(worth).subtract(fee).subtract(released) : gain);
    }

    /** Only a journal that was tampered with divides by zero, and the check must go on. */
    private static BigDecimal quotient(BigDecimal dividend, BigDecimal divisor) {
      return divisor.signum() == 0
          ? BigDecimal.ZERO
          : dividend.divide(divisor, PLACES, RoundingMode.HALF_UP);
    }
  }

  static Recount start(boolean hasLocalPrices) {
    return new Recount(BigDecimal.ZERO, Money.NONE, hasLocalPrices ? Money.NONE : null);
  }

  /** The reverse of {@link #values}. */
  static Recount of(List<BigDecimal> values) {
    Money local =
        values.size() == FIELDS.size()
            ? new Money(values.get(4), values.get(5), values.get(6))
            : null;
    return new Recount(
        values.get(0), new Money(values.get(1), values.get(2), values.get(3)), local);
  }

  Recount after(
      Side side,
      BigDecimal quantity,
      BigDecimal worth,
      BigDecimal fee,
      BigDecimal localWorth,
      BigDecimal localFee) {
    return new Recount(
        side == Side.BUY || side == Side.SPLIT || side == Side.TRANSFER_IN
            ? amount.add(quantity)
            : amount.subtract(quantity),
        money.after(side, amount, quantity, worth, fee),
        local == null ? null : local.after(side, amount, quantity, localWorth, localFee));
  }

  /** What a split of this many new tokens for that many old ones adds to the amount. */
  BigDecimal changeBy(BigDecimal after, BigDecimal before) {
    return before.signum() == 0
        ? BigDecimal.ZERO
        : amount
            .multiply(after)
            .divide(before, AMOUNT_PLACES, RoundingMode.HALF_UP)
            .subtract(amount);
  }

  /** The values of {@link #FIELDS}, which end early if there are no local prices. */
  List<BigDecimal> values() {
    return local == null
        ? List.of(amount, money.mean, money.cost, money.gain)
        : List.of(amount, money.mean, money.cost, money.gain, local.mean, local.cost, local.gain);
  }
}
