package dev.dibs.cli.csv.sheet;

import java.util.Currency;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Recognises currencies, only so that amounts in different ones are not added up. */
public final class Currencies {
  private static final Pattern SIGN =
      Pattern.compile("[A-Z]{0,3}\\p{Sc}|kr\\.?|zł|Kč|Ft|S?Fr\\.?|Rs\\.?|円|元");
  private static final Set<String> CODES =
      Stream.concat(
              Currency.getAvailableCurrencies().stream().map(Currency::getCurrencyCode),
              Stream.of("USDT", "USDC", "BUSD", "FDUSD", "DAI", "EURC", "BTC", "ETH", "BNB", "GBX"))
          .collect(Collectors.toUnmodifiableSet());

  /** What the codes that a sign can stand for look like. */
  private static final Map<String, Pattern> CODES_OF_SIGN =
      Map.of(
          "$", Pattern.compile(".*USD.*|..D|MXN|ARS|CLP|COP|BRL|[A-Z]+\\$"),
          "US$", Pattern.compile("USD"),
          "€", Pattern.compile("EURC?"),
          "£", Pattern.compile("..P"),
          "¥", Pattern.compile("JPY|CNY"));

  private Currencies() {}

  public static boolean isCurrency(String unit) {
    return CODES.contains(unit.toUpperCase(Locale.ROOT)) || SIGN.matcher(unit).matches();
  }

  /** An empty one is unknown, and may be any. */
  public static boolean mayBeSame(String one, String other) {
    return one.isEmpty()
        || other.isEmpty()
        || one.equalsIgnoreCase(other)
        || mayStandFor(one, other)
        || mayStandFor(other, one);
  }

  private static boolean mayStandFor(String sign, String code) {
    Pattern codes = CODES_OF_SIGN.get(sign);
    return codes != null
        ? codes.matcher(code.toUpperCase(Locale.ROOT)).matches()
        : SIGN.matcher(sign).matches() && !SIGN.matcher(code).matches();
  }
}
