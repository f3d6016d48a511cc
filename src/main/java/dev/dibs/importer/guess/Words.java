package dev.dibs.importer.guess;

import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.format.Meaning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The plain words of a side or a status. Whatever is not here is asked, not guessed. */
final class Words {
  private static final List<String> BUYS =
      Cells.list(
          "b buy buys bought purchase purchased bot kauf achat compra koop aankoop acquisto köp");
  private static final List<String> SELLS =
      Cells.list("s sell sells sold sale sld verkauf vente venta verkoop vendita sälj");
  private static final List<String> FILLERS =
      Cells.list(
          "you market limit stop order trade spot stock stocks share shares etf fund fondsen advanced");
  private static final List<String> WITHDRAWALS =
      Cells.list("withdraw withdrawal send sent auszahlung");
  private static final List<String> ARRIVALS = Cells.list("deposit receive received reward");
  private static final List<String> FEES =
      Cells.list("fee fees commission commissions gebühr gebühren");
  private static final List<String> OF_TRADES =
      Cells.list("trading transaction broker brokerage exchange");
  private static final List<String> PAYOUTS =
      Cells.list(
          "dividend dividends div dividende interest coupon withholding provento forex deposit");
  private static final List<String> IN_KIND =
      Cells.list("reinvest reinvested reinvestment drip stock scrip share shares");
  private static final List<String> DONE =
      Cells.list(
          "filled fullyfilled completed complete executed done settled success successful finished confirmed");
  private static final Pattern NAMES_ITS_TOKEN =
      Pattern.compile("(?i)((?:you )?(?:bought|sold)) (?!.*\\b(?:cancel|revers|correct)).+");
  private static final Pattern NUMBERS = Pattern.compile("\\d[\\d.,/-]*|\\|");
  private static final Pattern MERGER =
      Pattern.compile("(?i).*(merge|takeover|rename|name change|symbol change|fusion).*");

  private Words() {}

  /** What stands for this text in a format: with a * in place of what differs from row to row. */
  static String patternOf(String kind) {
    Matcher named = NAMES_ITS_TOKEN.matcher(kind);
    return named.matches()
        ? named.group(1) + " *"
        : kind.isEmpty() ? "\"\"" : NUMBERS.matcher(kind).replaceAll("*");
  }

  /** Null unless the words leave no doubt. A trade that does not say which way is a TRADE. */
  static @Nullable Meaning meaningOf(String kind) {
    List<String> words = new ArrayList<>(Cells.words(patternOf(kind)));
    if (words.stream().anyMatch(PAYOUTS::contains)) {
      return words.stream().anyMatch(IN_KIND::contains) ? null : Meaning.MONEY;
    }
    words.removeAll(FILLERS);
    if (words.stream().anyMatch(FEES::contains)) {
      words.removeAll(OF_TRADES);
      return FEES.containsAll(words) ? Meaning.FEE : null;
    } else if (words.size() != 1) {
      return words.isEmpty() && !Cells.hasDigit(kind) ? Meaning.TRADE : null;
    }
    String word = words.get(0);
    return BUYS.contains(word)
        ? Meaning.BUY
        : SELLS.contains(word)
            ? Meaning.SELL
            : WITHDRAWALS.contains(word) ? Meaning.WITHDRAWAL : null;
  }

  static boolean isBuyOrSale(String kind) {
    Meaning meaning = meaningOf(kind);
    return meaning == Meaning.BUY || meaning == Meaning.SELL;
  }

  static boolean isDone(String status) {
    return DONE.contains(Cells.letters(status));
  }

  /** Points to the meanings that are likely, without choosing one. */
  static String hintFor(String kind) {
    List<String> words = Cells.words(kind);
    if (isMerger(kind)) {
      return ". A merger's two rows keep their cost as transfer";
    } else if (words.contains("split")) {
      return ": split if the quantity is the change, and ratio if it is new shares for one old";
    }
    return Collections.disjoint(words, ARRIVALS)
        ? ""
        : ": buy at the row's value, free for no cost, or skip if post-transfer brings it";
  }

  static boolean isMerger(String kind) {
    return MERGER.matcher(kind).matches();
  }
}
