package dev.dibs.cli.csv.kind;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.sheet.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits BTC-USD, ETH/EUR or BTCUSDT into a token and its money, and leaves BRK-B whole. */
final class Pairs {
  private static final Pattern SEPARATED =
      Pattern.compile("(\\p{Alnum}{1,15}) ?[-/_:] ?(\\p{Alnum}{2,15})");
  private static final Pattern JOINED = Pattern.compile("\\p{Alnum}{5,20}");

  /** Four-letter codes, in which X marks a commodity or a coin and Z a state's money. */
  private static final Pattern CLASSED = Pattern.compile("X([A-Z]{3})[XZ]([A-Z]{3})");

  /**
   * What a name in the token column stands for.
   *
   * @param money empty if it is no pair
   * @param fault why it cannot be traded; empty if it can
   */
  record Pair(String token, String money, String fault) {}

  private record Halves(String first, String second) {}

  private final Money money;
  private final boolean titledPair;
  private final boolean titledMarket;
  private final Map<String, Pair> known = new HashMap<>();

  Pairs(Money money, @Nullable Column column) {
    this.money = money;
    titledPair = column != null && column.words().contains("pair");
    titledMarket = titledPair || (column != null && column.words().contains("market"));
  }

  Pair of(String name) {
    return known.computeIfAbsent(name, this::read);
  }

  private Pair read(String name) {
    List<Halves> ways = waysToSplit(name);
    if (ways.size() > 1) {
      // BNBUSD is BNB in USD, not BN in BUSD.
      ways = narrow(ways, ways.stream().filter(way -> Money.rank(way.first()) > 0).toList());
      ways = narrow(ways, ways.stream().filter(way -> money.isCash(way.second())).toList());
    }
    if (ways.size() == 1) {
      return choose(name, ways.get(0).first(), ways.get(0).second());
    }
    boolean pair = !ways.isEmpty() || (titledPair && name.length() >= 6);
    return pair ? unsettled(name) : new Pair(name, "", "");
  }

  private List<Halves> waysToSplit(String name) {
    Matcher separated = SEPARATED.matcher(name);
    if (separated.matches()) {
      Halves halves = new Halves(separated.group(1), separated.group(2));
      boolean pair = titledMarket || isKnown(halves.first()) || isKnown(halves.second());
      return pair ? List.of(halves) : List.of();
    }
    Matcher classed = CLASSED.matcher(name);
    if (classed.matches() && isKnown(classed.group(2))) {
      return List.of(new Halves(classed.group(1), classed.group(2)));
    } else if (!JOINED.matcher(name).matches() || isKnown(name)) {
      return List.of();
    }
    List<Halves> ways = new ArrayList<>();
    List<Halves> moneyFirst = new ArrayList<>();
    String upper = Money.upper(name);
    for (String code : money.codes()) {
      int rest = name.length() - code.length();
      boolean expected = titledMarket || money.isCash(code);
      // IEUR and STETH are tickers, and so are names that are not in capitals, such as Industry.
      int shortest = code.length() > 3 ? 1 : expected || code.equals("USD") ? 2 : 3;
      boolean spelt = expected || name.equals(upper) || code.startsWith("USD");
      if (rest >= shortest && spelt && upper.endsWith(code)) {
        ways.add(new Halves(name.substring(0, rest), name.substring(rest)));
      } else if (rest >= 2 && upper.startsWith(code)) {
        Halves halves = new Halves(name.substring(0, code.length()), name.substring(code.length()));
        if (titledPair || money.isCash(code) || Money.rank(halves.second()) > 0) {
          moneyFirst.add(halves);
        }
      }
    }
    return ways.isEmpty() ? moneyFirst : ways;
  }

  private Pair choose(String name, String first, String second) {
    int lead = Money.rank(first) - Money.rank(second);
    if (money.isNamed()) {
      if (money.isCash(second) || (money.isCash(first) && Money.isFiat(second))) {
        return new Pair(first, second, "");
      } else if (money.isCash(first) && (lead > 0 || Money.rank(second) == 0)) {
        return new Pair(second, first, "");
      }
      String fault =
          "the pair %s is priced in %s, but --cash names %s. A position has one currency"
              .formatted(quote(name), lead > 0 ? first : second, money.named());
      return new Pair(name, "", fault);
    } else if (Money.isFiatOrStable(second)) {
      return lead < 0 ? new Pair(first, second, "") : unsettled(name);
    }
    return Money.isFiatOrStable(first) ? new Pair(second, first, "") : unsettled(name);
  }

  private static Pair unsettled(String name) {
    String fault =
        "%s looks like a pair. Name its money with --cash CUR, or use --no-pairs if it is the name of one token"
            .formatted(quote(name));
    return new Pair(name, "", fault);
  }

  private boolean isKnown(String code) {
    return Money.rank(code) > 0 || money.isCash(code);
  }

  private static List<Halves> narrow(List<Halves> all, List<Halves> some) {
    return some.isEmpty() ? all : some;
  }
}
