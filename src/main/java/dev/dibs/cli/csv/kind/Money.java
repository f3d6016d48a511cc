package dev.dibs.cli.csv.kind;

import dev.dibs.cli.csv.sheet.Currencies;
import dev.dibs.cli.csv.sheet.ImportOptions;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells the money in a file from its tokens. The ledger keeps no position in money. */
public final class Money {
  /** Not every ISO code, since ALL, TOP and many more are also tickers. */
  private static final List<String> FIAT =
      codes(
          "USD EUR GBP JPY CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF TRY RUB UAH CNY CNH HKD SGD KRW"
              + " TWD INR IDR THB MYR VND AED ILS ZAR NGN BRL MXN ARS CLP");

  private static final List<String> STABLE =
      codes("USDT USDC BUSD FDUSD TUSD PYUSD RLUSD GUSD USDP DAI EURC");

  /** Coins that others are priced in, in the order in which markets prefer them as the price. */
  private static final List<String> COINS = codes("BTC XBT ETH BNB");

  private static final int STABLE_RANK = 10;
  private static final int FIAT_RANK = 11;

  private final Set<String> cash;
  private final Set<String> traded = new HashSet<>();
  private final Set<String> moved = new HashSet<>();
  private final Set<String> quotes = new HashSet<>();

  public Money(ImportOptions options) {
    cash = options.cash.stream().map(code -> upper(code.strip())).collect(Collectors.toSet());
  }

  public void learnTrade(String token, String currency) {
    traded.add(upper(token));
    quotes.add(upper(currency));
  }

  /** Notes what a row that is no trade brings or takes, such as a reward or a withdrawal. */
  public void learnMove(String name) {
    moved.add(upper(name));
  }

  /** Whether a row that is no trade, and moves this, moves only money. */
  public boolean isMoney(String name) {
    String code = upper(name);
    boolean usual =
        isFiat(code)
            || code.equals("CASH")
            || Currencies.isSign(name)
            || (quotes.contains(code) && STABLE.contains(code));
    return cash.contains(code) || (usual && !traded.contains(code));
  }

  /** Whether it is money with no need for --cash to say so, or because it does. */
  public boolean isSurelyMoney(String name) {
    String code = upper(name);
    return cash.contains(code)
        || STABLE.contains(code)
        || Currencies.isPence(name)
        || (Currencies.isCurrency(name) && !COINS.contains(code));
  }

  /** Whether paying with it changes one of the file's own positions. */
  public boolean isHeld(String name) {
    String code = upper(name);
    boolean hasPosition = traded.contains(code) || (moved.contains(code) && !isMoney(code));
    return hasPosition && !isFiat(code) && !cash.contains(code);
  }

  public boolean isCash(String name) {
    return !cash.isEmpty() && cash.contains(upper(name));
  }

  public boolean isNamed() {
    return !cash.isEmpty();
  }

  public String named() {
    return cash.stream().sorted().collect(Collectors.joining(" or "));
  }

  /** Every code that a pair may start or end with. */
  public List<String> codes() {
    return Stream.of(cash, FIAT, STABLE, COINS).flatMap(Collection::stream).distinct().toList();
  }

  public static boolean isFiat(String name) {
    return FIAT.contains(upper(name));
  }

  public static boolean isFiatOrStable(String name) {
    return rank(name) >= STABLE_RANK;
  }

  /** How much like money it is: 0 for what is known only as a token. */
  public static int rank(String name) {
    String code = upper(name);
    if (FIAT.contains(code)) {
      return FIAT_RANK;
    } else if (STABLE.contains(code)) {
      return STABLE_RANK;
    }
    return COINS.contains(code) ? COINS.size() - COINS.indexOf(code) : 0;
  }

  public static String upper(String name) {
    return name.toUpperCase(Locale.ROOT);
  }

  private static List<String> codes(String text) {
    return List.of(text.split(" ", -1));
  }
}
