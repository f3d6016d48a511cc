package dev.dibs.cli.csv.sheet;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One header cell.
 *
 * @param words its words in lower case, without the remark
 * @param remark what it says in brackets, or the currency that it ends with; may be empty
 */
public record Column(int index, String title, List<String> words, String remark) {
  private static final Pattern BRACKETS = Pattern.compile("[(\\[]([^)\\]]*)[)\\]]");
  private static final Pattern CAMEL_HUMP = Pattern.compile("(?<=\\p{Ll})(?=\\p{Lu})");
  private static final Pattern SCALED =
      Pattern.compile("(?i).*(%|000|thousand|million|bps|cents).*");
  private static final Set<String> FEES =
      Set.of("fee", "fees", "commission", "commissions", "comm");
  private static final Set<String> ABOUT_FEES =
      Set.of(
          "rate",
          "type",
          "tier",
          "percent",
          "pct",
          "local",
          "total",
          "net",
          "incl",
          "including",
          "excl",
          "excluding",
          "with",
          "without",
          "before",
          "after",
          "price",
          "unit");
  private static final Set<String> UNITS = Set.of("currency", "ccy", "asset", "coin", "token");

  private static final Pattern CHARGE =
      Pattern.compile(
          ".*(commissions?|commissioni?|fees?|gebühr(en)?|kosten|steuern?)|stamp|duty|tax(es)?|vat"
              + "|gst|levy|levies|charges?|costs|brokerage|courtage|provision|frais|spese");
  private static final Set<String> ABOUT_CHARGES =
      Set.of("id", "lot", "year", "code", "status", "method", "date", "basis", "percentage");
  private static final Pattern PENCE = Pattern.compile("\\bGBp\\b|(?i:\\bpence\\b|\\(p\\))");

  static Column of(int index, String title) {
    Matcher brackets = BRACKETS.matcher(Cells.plain(title));
    String remark = brackets.find() ? brackets.group(1).strip() : "";
    String name = CAMEL_HUMP.matcher(brackets.replaceAll(" ")).replaceAll(" ");
    List<String> words = new ArrayList<>(Cells.words(name));
    if (words.size() > 1 && Currencies.isCurrency(words.get(words.size() - 1))) {
      remark = words.remove(words.size() - 1);
      words.removeIf("in"::equals);
    }
    remark = PENCE.matcher(title).find() ? Currencies.PENCE : remark;
    // "Fee %" and "Quantity (thousands)" are not what their names alone would say.
    return new Column(index, title, SCALED.matcher(title).matches() ? List.of() : words, remark);
  }

  String letters() {
    return String.join("", words);
  }

  /** Brokers spread a trade's charges over columns with many names. */
  boolean holdsFees() {
    return words.stream().anyMatch(FEES::contains)
        && words.stream().noneMatch(ABOUT_FEES::contains)
        && !UNITS.contains(words.get(words.size() - 1));
  }

  /** Stamp duty, a tax, costs: it may or may not be part of what a trade cost. */
  boolean looksLikeCharge() {
    return words.stream().anyMatch(word -> CHARGE.matcher(word).matches())
        && words.stream().noneMatch(w -> ABOUT_FEES.contains(w) || ABOUT_CHARGES.contains(w))
        && !UNITS.contains(words.get(words.size() - 1));
  }

  public String currency() {
    return Currencies.isCurrency(remark) ? remark : "";
  }
}
