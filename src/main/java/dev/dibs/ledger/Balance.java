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
    @Nullable BigDecimal localRealizedGain,
    @Nullable String currency,
    @Nullable String localCurrency) {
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
    return columnsOf(balance, "");
  }

  /** The same with a prefix on each name, for a row that has two balances. */
  public static String columnsOf(String balance, String prefix) {
    Stream<String> exact =
        Stream.of("account", "token", "date", "currency", "local_currency")
            .map(name -> "%s.%s as %s%s".formatted(balance, name, prefix, name));
    Stream<String> money =
        Stream.of("mean_price", "cost", "realized_gain")
            .flatMap(name -> Stream.of(name, "local_" + name))
            .map(
                name -> Decimals.roundedInSql(balance + "." + name) + "::text as " + prefix + name);
    return Stream.concat(exact, money)
        .collect(Collectors.joining(", ", balance + ".amount::text as " + prefix + "amount, ", ""));
  }

  public static Balance of(Row row) {
    return of(row, "");
  }

  public static Balance of(Row row, String prefix) {
    return new Balance(
        row.getString(prefix + "account"),
        row.getString(prefix + "token"),
        row.getLocalDate(prefix + "date"),
        new BigDecimal(row.getString(prefix + "amount")),
        new BigDecimal(row.getString(prefix + "mean_price")),
        new BigDecimal(row.getString(prefix + "cost")),
        new BigDecimal(row.getString(prefix + "realized_gain")),
        Decimals.parse(row.getString(prefix + "local_mean_price")),
        Decimals.parse(row.getString(prefix + "local_cost")),
        Decimals.parse(row.getString(prefix + "local_realized_gain")),
        row.getString(prefix + "currency"),
        row.getString(prefix + "local_currency"));
  }
}
