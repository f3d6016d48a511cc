package dev.dibs.importer.post;

import dev.dibs.cli.output.Failure;
import dev.dibs.importer.cell.Currencies;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how a file's trades go into a ledger that has some already. */
public final class PostOptions {
  @Option(
      names = "--oldest-first",
      description = "Rows with the same date and time are listed oldest first.")
  boolean oldestFirst;

  @Option(
      names = "--newest-first",
      description = "Rows with the same date and time are listed newest first.")
  boolean newestFirst;

  @Option(
      names = "--currency",
      paramLabel = "CUR",
      description =
          "What trades that name no currency are in, in the ledger and the file. Repeatable.")
  List<String> currencies = new ArrayList<>();

  @Option(
      names = "--backdate",
      paramLabel = "REASON",
      description = "Merge trades that are older than their position's latest. Needs admin.")
  @Nullable String backdate;

  @Option(
      names = "--correct",
      paramLabel = "REASON",
      description = "Correct the trades that an earlier import read in another way. Needs admin.")
  @Nullable String correct;

  @Option(
      names = "--as-new",
      description = "Rows that look like trades of an earlier import are other trades: post them.")
  boolean asNew;

  int direction() {
    return oldestFirst ? 1 : newestFirst ? -1 : 0;
  }

  /** Refuses flags that contradict each other, and reasons that the server would refuse. */
  public void check() {
    if (oldestFirst && newestFirst) {
      throw Failure.badInput("give --oldest-first or --newest-first, not both");
    } else if (asNew && correct != null) {
      throw Failure.badInput("give --correct or --as-new, not both");
    }
    checkReason("--backdate", backdate);
    checkReason("--correct", correct);
    currencies.replaceAll(Currencies::code);
  }

  private static void checkReason(String flag, @Nullable String reason) {
    if (reason != null && (reason.isBlank() || reason.codePoints().count() > 1000)) {
      throw Failure.badInput(flag + " takes a reason of 1 to 1,000 characters");
    }
  }
}
