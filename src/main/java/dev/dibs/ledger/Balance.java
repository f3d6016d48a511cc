package dev.dibs.ledger;

import io.vertx.sqlclient.Row;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

  /**
   * The select list that {@link #of} reads, for a value of dibs.balance. Decimals come as short
   * text, since the driver converts each numeric three times.
   */
  public static String columnsOf(String balance) {
    return Stream.of("mean_price", "cost", "realized_gain")
        .flatMap(money -> Stream.of(money, "local_" + money))
        .map(
            money ->
                "%s::text as %s".formatted(Decimals.roundedInSql(balance + "." + money), money))
        .collect(
            Collectors.joining(
                ", ",
                "%1$s.account, %1$s.token, %1$s.date, %1$s.amount::text, ".formatted(balance),
                ""));
  }

  public static Balance of(Row row) {
    return new Balance(
        row.getString("account"),
        row.getString("token"),
        row.getLocalDate("date"),
        new BigDecimal(row.getString("amount")),
        new BigDecimal(row.getString("mean_price")),
        new BigDecimal(row.getString("cost")),
        new BigDecimal(row.getString("realized_gain")),
        Decimals.parse(row.getString("local_mean_price")),
        Decimals.parse(row.getString("local_cost")),
        Decimals.parse(row.getString("local_realized_gain")));
  }

  public static Balance zero(Position position, @Nullable LocalDate date, boolean hasLocalPrices) {
    BigDecimal zero = BigDecimal.ZERO;
    BigDecimal local = hasLocalPrices ? zero : null;
    return new Balance(
        position.account(), position.token(), date, zero, zero, zero, zero, local, local, local);
  }
}
