package dev.dibs.importer.cell;

import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Terminal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Collects a file's faults, so that one run shows many of them, and every flag that they need. */
public final class BadRows {
  private static final int SHOWN = 10;
  private static final int SHOWN_FOR_THEIR_FLAGS = 40;

  private final List<String> lines = new ArrayList<>();
  private final Set<String> remedies = new HashSet<>();
  private final List<String> advice = new ArrayList<>();
  private long count;
  private long listed;

  public void add(long row, String reason) {
    count++;
    if (lines.size() < SHOWN_FOR_THEIR_FLAGS && (remedies.add(remedy(reason)) || count <= SHOWN)) {
      lines.add("  row " + row + ": " + reason);
    }
  }

  /** What to do about the faults as a whole. It is said once, below them. */
  public void advise(String text) {
    advice.add("\n" + text);
  }

  /** Faults that the text lists itself, however many they are. */
  public void addAll(int faults, String text) {
    count += faults;
    lines.add(text);
    listed += faults - 1;
  }

  public void refuseIfAny(String fileName) {
    if (count > 0) {
      long left = count - listed - lines.size();
      String more = left > 0 ? "\n  and " + left + " more" : "";
      throw Failure.badInput(
          "%s has %s, so nothing was posted:\n%s%s%s"
              .formatted(
                  fileName,
                  Terminal.count(count, "problem"),
                  String.join("\n", lines),
                  more,
                  String.join("", advice)));
    }
  }

  /** The flags that a reason offers, without the figures that differ from row to row. */
  private static String remedy(String reason) {
    int flag = reason.indexOf(" --");
    return flag < 0 ? "" : reason.substring(flag).replaceAll("[\\d.,]+", "");
  }
}
