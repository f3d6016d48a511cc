package dev.dibs.cli.csv.sheet;

import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Terminal;
import java.util.ArrayList;
import java.util.List;

/** Collects a file's faults, so that one run shows many of them. */
public final class BadRows {
  private static final int SHOWN = 10;

  private final List<String> first = new ArrayList<>();
  private long count;

  public void add(long row, String reason) {
    if (count++ < SHOWN) {
      first.add("  row " + row + ": " + reason);
    }
  }

  public void refuseIfAny(String fileName) {
    if (count > 0) {
      String more = count > SHOWN ? "\n  and " + (count - SHOWN) + " more" : "";
      throw Failure.badInput(
          "%s has %s, so nothing was posted:\n%s%s"
              .formatted(
                  fileName, Terminal.count(count, "problem"), String.join("\n", first), more));
    }
  }
}
