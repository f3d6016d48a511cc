package dev.dibs.importer.read;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.Terminal.count;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Terminal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What an import finds besides trades: faults, which stop it, and notes and skipped rows. */
public final class Findings {
  private static final int SHOWN = 10;
  private static final int SHOWN_FOR_THEIR_FLAGS = 40;
  private static final int KEPT_NOTES = 50;
  private static final int KEPT_SKIPS = 1000;

  public final Set<String> notes = new LinkedHashSet<>();
  public final List<JsonNode> skips = new ArrayList<>();
  public long skipped;
  private final List<String> shown = new ArrayList<>();
  private final Set<String> remedies = new HashSet<>();
  private final Set<String> advice = new LinkedHashSet<>();
  private long faults;

  /** A note that is given twice is said once. */
  public void note(String text) {
    notes.add(notes.size() < KEPT_NOTES || notes.contains(text) ? text : "There were more notes.");
  }

  public void skip(long row, String what) {
    if (skipped++ < KEPT_SKIPS) {
      skips.add(object("row", row, "text", Terminal.shorten(what, 60)));
    }
  }

  /** One run shows the first faults, and every flag that the others need. */
  public void fault(long row, String reason) {
    int flag = reason.indexOf(" --");
    String remedy = flag < 0 ? "" : reason.substring(flag).replaceAll("[\\d.,]+", "");
    if (shown.size() < SHOWN_FOR_THEIR_FLAGS && (remedies.add(remedy) || faults < SHOWN)) {
      shown.add("\n  row " + row + ": " + reason);
    }
    faults++;
  }

  /** A fault that is shown however many there are. */
  public void shownFault(String text) {
    shown.add("\n  " + text);
    faults++;
  }

  /** What to do about the faults as a whole. It is said below them. */
  public void advise(String text) {
    advice.add("\n" + text);
  }

  public void refuseIfFaulty(Sheet sheet) {
    if (faults > 0) {
      String list = String.join("", shown) + more(faults - shown.size()) + String.join("", advice);
      throw Failure.badInput(
          "%s has %s, so nothing was posted:%s"
              .formatted(sheet.file().name(), count(faults, "problem"), list));
    }
  }

  /** The first of so many items, each on a line of its own. */
  public static String list(Stream<String> items, int shown, long all) {
    return items.limit(shown).map(item -> "\n  " + Terminal.printable(item)).collect(joining())
        + more(all - shown);
  }

  /** The end of a list of which so many are not shown. */
  public static String more(long left) {
    return left > 0 ? "\n  and " + left + " more" : "";
  }
}
