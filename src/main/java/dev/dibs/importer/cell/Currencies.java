package dev.dibs.importer.cell;

import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises money, so that amounts in different currencies are not added up. */
public final class Currencies {
  public static final String PENCE = "GBX";

  /** Not every ISO code, since ALL, TOP and many more are also tickers. */
  public static final List<String> FIAT =
      Cells.list(
          "USD EUR GBP JPY CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF TRY RUB UAH CNY CNH HKD SGD KRW"
              + " TWD INR IDR THB MYR VND AED ILS ZAR NGN BRL MXN ARS CLP");

  public static final List<String> STABLE =
      Cells.list("USDT USDC BUSD FDUSD TUSD PYUSD RLUSD GUSD USDP DAI EURC");

  /** Coins that others are priced in, in the order in which markets prefer them as the price. */
  public static final List<String> COINS = Cells.list("BTC XBT ETH BNB");

  private static final Pattern SIGN =
      Pattern.compile("[A-Z]{0,3}\\p{Sc}|kr\\.?|zł|Kč|Ft|S?Fr\\.?|Rs\\.?|円|元");
  private static final Set<String> CODES =
      Stream.of(
              Currency.getAvailableCurrencies().stream().map(Currency::getCurrencyCode).toList(),
              STABLE,
              COINS,
              List.of(PENCE))
          .flatMap(List::stream)
          .collect(Collectors.toUnmodifiableSet());
  private static final Map<String, String> CODE_OF_SIGN =
      Map.of(
          "€", "EUR", "£", "GBP", "US$", "USD", "R$", "BRL", "₹", "INR", "zł", "PLN", "Kč", "CZK",
          "円", "JPY", "GBp", PENCE, "p", PENCE);

  /** The codes that a sign of several currencies can stand for. */
  private static final Map<String, Pattern> CODES_OF_SIGN =
      Map.of(
          "$", Pattern.compile(".*USD.*|..D|MXN|ARS|CLP|COP|BRL"),
          "¥", Pattern.compile("JPY|CNY"),
          "kr", Pattern.compile("SEK|NOK|DKK|ISK"));

  private Currencies() {}

  public static boolean isCurrency(String unit) {
    return CODES.contains(code(unit)) || isSign(unit);
  }

  public static boolean isSign(String unit) {
    // Most names end in a capital or a digit, which no sign does.
    char last = unit.isEmpty() ? 'A' : unit.charAt(unit.length() - 1);
    return !Character.isUpperCase(last) && !Character.isDigit(last) && SIGN.matcher(unit).matches();
  }

  public static boolean isFiat(String name) {
    return FIAT.contains(name.toUpperCase(Locale.ROOT));
  }

  /** In capitals. A sign becomes its code if only one currency has it. */
  public static String code(String unit) {
    return CODE_OF_SIGN.getOrDefault(unit, isSign(unit) ? unit : unit.toUpperCase(Locale.ROOT));
  }

  /** How much like money it is: 3 for a state's, 2 for a stablecoin, 1 for a coin, else 0. */
  public static int rank(String name) {
    String code = name.toUpperCase(Locale.ROOT);
    return FIAT.contains(code) ? 3 : STABLE.contains(code) ? 2 : COINS.contains(code) ? 1 : 0;
  }

  /** The more exact of two names of one currency, or null if they differ. Empty is unknown. */
  public static @Nullable String common(String one, String other) {
    if (other.isEmpty() || one.equals(other) || (!one.isEmpty() && mayStandFor(other, one))) {
      return one;
    }
    return one.isEmpty() || mayStandFor(one, other) ? other : null;
  }

  private static boolean mayStandFor(String sign, String code) {
    Pattern codes = CODES_OF_SIGN.get(sign.replace(".", ""));
    return codes != null
        ? codes.matcher(code).matches()
        : isSign(sign) && !isSign(code) && !code.matches("EUR|GB[PX]|USD");
  }
}
