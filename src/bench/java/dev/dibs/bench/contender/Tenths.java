package dev.dibs.bench.contender;

import dev.dibs.bench.Load;
import java.util.List;

/** A drain's progress: the seconds from its start at which each tenth of its jobs was done. */
public record Tenths(int jobs, List<Double> doneAt) {
  /** Stamps each tenth as workers report what they have completed. */
  public static final class Watch {
    private final long began = System.nanoTime();
    private final Double[] doneAt = new Double[10];
    private final int jobs;
    private long done;
    private int stamped;

    public Watch(int jobs) {
      this.jobs = jobs;
    }

    public synchronized void add(int completed) {
      done += completed;
      while (stamped < 10 && done * 10 >= (stamped + 1L) * jobs) {
        doneAt[stamped++] = Load.secondsSince(began);
      }
    }

    public synchronized Tenths finish() {
      Load.expect("jobs delivered", jobs, done);
      return new Tenths(jobs, List.of(doneAt));
    }
  }

  double seconds() {
    return doneAt.get(doneAt.size() - 1);
  }

  public double rate() {
    return jobs / seconds();
  }

  public double firstTenthRate() {
    return jobs / 10.0 / doneAt.get(0);
  }

  public double lastTenthRate() {
    return jobs / 10.0 / (seconds() - doneAt.get(8));
  }
}
