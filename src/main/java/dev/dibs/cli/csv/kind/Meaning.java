package dev.dibs.cli.csv.kind;

import java.util.Collections;
import java.util.List;
import java.util.Set;

/** What the words in a side column say, before the rest of the row is looked at. */
public enum Meaning {
  BUY,
  SELL,
  WITHDRAWAL,
  SPLIT,
  FEE,
  TAX,
  /** Money that a holding pays. A quantity beside it is what was held, and does not move. */
  PAYOUT,
  /** A merger or the like, which changes a holding even where its row has no quantity. */
  CORPORATE_ACTION,
  /** One token for another, of which the row may name only one. */
  SWAP,
  /** Known to be no trade: a deposit, a reward, a transfer. */
  MOVEMENT,
  SUMMARY,
  NOT_DONE,
  UNKNOWN;

  private static final Set<String> BUYS =
      words("buy buys bought purchase purchased bot kauf achat compra koop acquisto");
  private static final Set<String> SELLS =
      words("sell sells sold sale sld verkauf vente venta verkoop vendita");
  private static final Set<String> NOT_TRADES =
      words(
          "deposit deposits withdraw withdrawal withdrawals transfer send sent receive received"
              + " dividend dividends div interest staking stake unstake reward rewards airdrop"
              + " income earn bonus mining gift fee fees tax rebate cashback split journal wire"
              + " total totals subtotal sum balance einzahlung auszahlung dividende");
  private static final Set<String> UNDONE =
      words("cancel canceled cancelled failed rejected expired pending unfilled void voided");
  private static final Set<String> REVERSALS = words("reversed reversal");
  private static final Set<String> WITHDRAWALS =
      words("withdraw withdrawal withdrawals send sent auszahlung");

  /** Beside these, a withdrawal may come in, or only change pockets. */
  private static final Set<String> NOT_LEAVING =
      words("deposit receive received staking stake unstake earn savings vault internal reward");

  private static final Set<String> FEES =
      words("fee fees commission commissions charge charges stamp duty levy gebühr gebühren");
  private static final Set<String> REFUNDS = words("refund rebate");
  private static final Set<String> PAYOUTS =
      words("dividend dividends div dividende coupon withholding");
  private static final Set<String> IN_KIND =
      words("reinvest reinvested reinvestment drip stock scrip share shares");
  private static final Set<String> CORPORATE =
      words("merger spin spinoff takeover tender redemption liquidation consolidation delisting");
  private static final Set<String> SWAPS = words("convert conversion swap");
  private static final Set<String> SUMMARIES = words("total totals subtotal sum balance");

  public static Meaning of(List<String> words) {
    boolean buys = words.equals(List.of("b")) || any(words, BUYS);
    boolean sells = words.equals(List.of("s")) || any(words, SELLS);
    if (buys || sells) {
      boolean other = isNoTrade(words) || isNotDone(words);
      if (buys != sells && !other && !words.contains("commission")) {
        return buys ? BUY : SELL;
      }
      return any(words, FEES) ? FEE : UNKNOWN;
    } else if (any(words, UNDONE)) {
      return NOT_DONE;
    } else if (any(words, REVERSALS) || any(words, REFUNDS)) {
      return MOVEMENT;
    } else if (any(words, PAYOUTS)) {
      return any(words, IN_KIND) ? MOVEMENT : PAYOUT;
    } else if (any(words, FEES)) {
      return FEE;
    } else if (words.contains("split")) {
      return SPLIT;
    } else if (words.contains("tax")) {
      return TAX;
    } else if (any(words, CORPORATE)) {
      return CORPORATE_ACTION;
    } else if (any(words, WITHDRAWALS) || words.equals(List.of("transfer", "out"))) {
      return any(words, NOT_LEAVING) ? MOVEMENT : WITHDRAWAL;
    } else if (any(words, SWAPS)) {
      return SWAP;
    } else if (any(words, SUMMARIES)) {
      return SUMMARY;
    }
    return isNoTrade(words) && !words.equals(List.of("fixed", "income")) ? MOVEMENT : UNKNOWN;
  }

  public static boolean isNoTrade(List<String> words) {
    return any(words, NOT_TRADES);
  }

  public static boolean isNotDone(List<String> words) {
    return any(words, UNDONE) || any(words, REVERSALS);
  }

  public boolean isTrade() {
    return this == BUY || this == SELL;
  }

  private static boolean any(List<String> words, Set<String> wanted) {
    return !Collections.disjoint(wanted, words);
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" ", -1));
  }
}
