package dev.dibs.cli.csv.sheet;

import java.util.Currency;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Recognises currencies, so that amounts in different ones are not added up. */
public final class Currencies {
  public static final String PENCE = "GBp";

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
    return CODES.contains(unit.toUpperCase(Locale.ROOT)) || isSign(unit);
  }

  public static boolean isSign(String unit) {
    return SIGN.matcher(unit).matches();
  }

  /** GBp differs from GBP only in letter case, and is a hundredth of it. */
  public static boolean isPence(String unit) {
    return unit.equals(PENCE) || unit.equals("p") || unit.equalsIgnoreCase("GBX");
  }

  public static boolean isPounds(String unit) {
    return unit.equals("£") || (unit.equalsIgnoreCase("GBP") && !isPence(unit));
  }

  /** An empty one is unknown, and may be any. */
  public static boolean mayBeSame(String one, String other) {
    if (one.isEmpty() || other.isEmpty()) {
      return true;
    } else if (isPence(one) || isPence(other)) {
      return isPence(one) && isPence(other);
    }
    return one.equalsIgnoreCase(other) || mayStandFor(one, other) || mayStandFor(other, one);
  }

  private static boolean mayStandFor(String sign, String code) {
    Pattern codes = CODES_OF_SIGN.get(sign);
    return codes != null
        ? codes.matcher(code.toUpperCase(Locale.ROOT)).matches()
        : SIGN.matcher(sign).matches() && !SIGN.matcher(code).matches();
  }
}
