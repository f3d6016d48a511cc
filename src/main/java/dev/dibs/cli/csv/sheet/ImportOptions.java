package dev.dibs.cli.csv.sheet;

import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that settle what a file of trades leaves open. A null leaves it to the file. */
public final class ImportOptions {
  public enum DecimalMark {
    POINT,
    COMMA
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
      description = "Read a field from this column; FIELD= reads it from none. Repeatable.")
  Map<String, String> columns = new LinkedHashMap<>();

  @Option(
      names = "--side",
      paramLabel = "WORD=buy|sell|skip",
      description = "What a word in the side column means. Repeatable.")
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
}
