package dev.dibs.cli.csv.sheet;

import dev.dibs.cli.output.Failure;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that settle what a file of trades leaves open. A null leaves it to the file. */
public final class ImportOptions {
  public static final int LONGEST_REASON = 1000;

  public enum DecimalMark {
    POINT,
    COMMA
  }

  public enum WithdrawalFee {
    INCLUDED,
    EXTRA
  }

  public enum DateOrder {
    DMY,
    MDY,
    YMD
  }

  @Option(
      names = "--account",
      paramLabel = "NAME",
      description = "Post every row to this account. Default: the account column, else 'default'.")
  public @Nullable String account;

  @Option(
      names = "--token",
      paramLabel = "NAME",
      description = "The token of every row, for a file with no token column.")
  public @Nullable String token;

  @Option(
      names = "--decimal",
      paramLabel = "point|comma",
      description = "The decimal mark: 1,234 is 1234 with point, and 1.234 with comma.")
  public @Nullable DecimalMark decimal;

  @Option(
      names = "--date-order",
      paramLabel = "dmy|mdy|ymd",
      description = "How to read a date such as 03/04/2026.")
  public @Nullable DateOrder dateOrder;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone whose calendar dates the trades, such as Europe/Paris. Default: UTC.")
  public @Nullable ZoneId timeZone;

  @Option(
      names = "--oldest-first",
      description = "Rows with the same date and time are listed oldest first.")
  public boolean oldestFirst;

  @Option(
      names = "--newest-first",
      description = "Rows with the same date and time are listed newest first.")
  public boolean newestFirst;

  @Option(
      names = "--separator",
      paramLabel = "CHAR",
      description = "The field separator, or 'tab'. Default: whichever splits the header.")
  @Nullable String separator;

  @Option(
      names = "--column",
      paramLabel = "FIELD=HEADER",
      description =
          "Read a field from this column; FIELD= reads it from none. Repeatable, and fees add up.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--side",
      paramLabel = "WORD=MEANING",
      description =
          "What a word in the side column means: buy, sell, free, withdrawal, split, fee or skip."
              + " Repeatable.")
  public Map<String, String> sides = new LinkedHashMap<>();

  @Option(
      names = "--signed",
      description = "There is no side column: positive quantities buy and negative ones sell.")
  public boolean signed;

  @Option(names = "--upper-case", description = "Put tokens in capitals, so that btc is BTC.")
  public boolean upperCase;

  @Option(
      names = "--ignore-currencies",
      description = "Take prices and fees at face value, though their currencies differ.")
  public boolean ignoreCurrencies;

  @Option(
      names = "--cash",
      paramLabel = "CUR",
      description = "Which half of a pair, or leg of a row, is money. Repeatable.")
  public List<String> cash = new ArrayList<>();

  @Option(names = "--no-pairs", description = "A name such as BTC-USD is one token, not a pair.")
  public boolean noPairs;

  @Option(
      names = "--total-includes-fee",
      description = "A total with no price beside it is what was paid or received after the fee.")
  public boolean totalIncludesFee;

  @Option(
      names = "--withdrawal-fee",
      paramLabel = "included|extra",
      description = "Whether a withdrawal's fee in the token is part of its quantity, or on top.")
  public @Nullable WithdrawalFee withdrawalFee;

  @Option(
      names = "--skip-rows",
      paramLabel = "N",
      split = ",",
      description = "Leave out the rows that start on these lines of the file.")
  public Set<Long> skipRows = new HashSet<>();

  @Option(
      names = "--backdate",
      paramLabel = "REASON",
      description = "Merge trades that are older than their position's latest. Needs admin.")
  public @Nullable String backdate;

  @Option(
      names = "--correct",
      paramLabel = "REASON",
      description = "Correct the trades that an earlier import read in another way. Needs admin.")
  public @Nullable String correct;

  @Option(
      names = "--as-new",
      description = "Rows that look like trades of an earlier import are other trades: post them.")
  public boolean asNew;

  /** Refuses flags that contradict each other, and reasons that the server would refuse. */
  public void check() {
    if (oldestFirst && newestFirst) {
      throw Failure.badInput("give --oldest-first or --newest-first, not both");
    } else if (asNew && correct != null) {
      throw Failure.badInput("give --correct or --as-new, not both");
    }
    checkReason("--backdate", backdate);
    checkReason("--correct", correct);
  }

  private static void checkReason(String flag, @Nullable String reason) {
    if (reason != null && (reason.isBlank() || reason.codePoints().count() > LONGEST_REASON)) {
      throw Failure.badInput(flag + " takes a reason of 1 to 1,000 characters");
    }
  }
}
