package dev.dibs.fault.check;

import static java.util.stream.Collectors.groupingBy;

import dev.dibs.fault.Names;
import dev.dibs.fault.check.Hold.Ending;
import java.util.ArrayList;
import java.util.List;

/** Checks receipts and caps from the history alone. */
public final class HoldChecker {
  private HoldChecker() {}

  public static List<String> check(History history, Names names) {
    List<String> found = new ArrayList<>();
    List<Hold> all = history.holds();
    all.stream()
        .collect(groupingBy(Hold::job))
        .forEach(
            (job, holds) -> {
              if (holds.size() > 1 && peak(holds) > 1) {
                found.add("two holders: job " + job + ": " + holds);
              }
              if (holds.stream().filter(hold -> hold.ending() == Ending.COMPLETED).count() > 1) {
                found.add("completed twice: job " + job + ": " + holds);
              }
            });
    for (Hold hold : all) {
      if (hold.ending() == Ending.LOST && hold.endAnswered() < hold.leaseEnd()) {
        found.add("lost within its lease: " + hold);
      }
    }
    int paid = paidPeak(history, names);
    if (paid > Names.PAID_CONCURRENCY) {
      found.add(
          "cap exceeded: %d jobs ran under concurrency %d".formatted(paid, Names.PAID_CONCURRENCY));
    }
    int mailed = mailerPeak(history, names);
    if (mailed > Names.MAILER_MAX_HELD) {
      found.add(
          "cap exceeded: %d jobs were held under maxHeld %d"
              .formatted(mailed, Names.MAILER_MAX_HELD));
    }
    return found;
  }

  public static int paidPeak(History history, Names names) {
    return peak(history.holds().stream().filter(it -> it.queue().equals(names.paid())).toList());
  }

  public static int mailerPeak(History history, Names names) {
    return peak(
        history.holds().stream().filter(it -> it.executor().equals(names.mailer())).toList());
  }

  /** The most receipts that provably held a job at one moment. */
  static int peak(List<Hold> holds) {
    List<Hold> proven = holds.stream().filter(it -> it.granted() < it.heldUntil()).toList();
    long[] starts = proven.stream().mapToLong(Hold::granted).sorted().toArray();
    long[] ends = proven.stream().mapToLong(Hold::heldUntil).sorted().toArray();
    int peak = 0;
    int ended = 0;
    for (int started = 0; started < starts.length; started++) {
      while (ends[ended] <= starts[started]) {
        ended++;
      }
      peak = Math.max(peak, started + 1 - ended);
    }
    return peak;
  }
}
