package dev.dibs.ledger;

import io.vertx.sqlclient.Row;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * A position at the end of a day, with its money rounded for a reply.
 *
 * @param date the last day with transactions or, before the first, the day that was asked for
 */
public record Balance(
    String account,
    String token,
    @Nullable LocalDate date,
    BigDecimal amount,
    BigDecimal meanPrice,
    BigDecimal cost,
    BigDecimal realizedGain,
    @Nullable BigDecimal localMeanPrice,
    @Nullable BigDecimal localCost,
    @Nullable BigDecimal localRealizedGain) {
  public Balance {
    meanPrice = Decimals.rounded(meanPrice);
    cost = Decimals.rounded(cost);
    realizedGain = Decimals.rounded(realizedGain);
    localMeanPrice = Decimals.roundedOrNull(localMeanPrice);
    localCost = Decimals.roundedOrNull(localCost);
    localRealizedGain = Decimals.roundedOrNull(localRealizedGain);
  }

  /** From a row that has the columns of dibs.balance. */
  public static Balance of(Row row) {
    return new Balance(
        row.getString("account"),
        row.getString("token"),
        row.getLocalDate("date"),
        row.getBigDecimal("amount"),
        row.getBigDecimal("mean_price"),
        row.getBigDecimal("cost"),
        row.getBigDecimal("realized_gain"),
        row.getBigDecimal("local_mean_price"),
        row.getBigDecimal("local_cost"),
        row.getBigDecimal("local_realized_gain"));
  }

  public static Balance zero(Position position, @Nullable LocalDate date, boolean hasLocalPrices) {
    BigDecimal zero = BigDecimal.ZERO;
    BigDecimal local = hasLocalPrices ? zero : null;
    return new Balance(
        position.account(), position.token(), date, zero, zero, zero, zero, local, local, local);
  }
}
