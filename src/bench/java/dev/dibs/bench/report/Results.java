package dev.dibs.bench.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Every sample of a run, and its comparisons. One that lacks a figure is left out. */
public record Results(String setting, Map<String, Row> rows, List<Comparison> comparisons) {
  public static final String RATE = "a second";

  /** One kind of work: each contender's samples. */
  record Row(String unit, Map<String, List<Double>> samples) {
    boolean moreIsBetter() {
      return unit.equals(RATE);
    }

    double median(String contender) {
      List<Double> sorted = samples.get(contender).stream().sorted().toList();
      return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }
  }

  record Comparison(String what, double value, Target target) {}

  public Results(String setting) {
    this(setting, new LinkedHashMap<>(), new ArrayList<>());
  }

  public void add(String work, String unit, String contender, double sample) {
    if (Double.isFinite(sample)) {
      System.err.printf("%s: %s %s %s%n", work, contender, Report.number(sample), unit);
      rows.computeIfAbsent(work, it -> new Row(unit, new LinkedHashMap<>()))
          .samples()
          .computeIfAbsent(contender, it -> new ArrayList<>())
          .add(sample);
    }
  }

  /** Holds one figure to a target, in its own unit. */
  public void limit(String work, String contender, Target target) {
    median(work, contender)
        .ifPresent(
            it -> compare(work + ": " + contender + ", " + rows.get(work).unit(), it, target));
  }

  /** Holds the ratio of two contenders at one work to a target. */
  public void versus(String work, String over, String under, Target target) {
    ratio(work + ": " + over + " ÷ " + under, median(work, over), median(work, under), target);
  }

  /** Holds the ratio of one contender at two works to a target. */
  public void between(String over, String under, String contender, Target target) {
    ratio(over + " ÷ " + under, median(over, contender), median(under, contender), target);
  }

  /** Asks that the contender be {@code factor} times as fast as the best of the peers. */
  public void beat(String work, String contender, List<String> peers, double factor) {
    Row row = rows.get(work);
    if (row == null) {
      return;
    }
    Comparator<String> ascending = Comparator.comparingDouble(row::median);
    var measured = peers.stream().filter(row.samples()::containsKey);
    if (row.moreIsBetter()) {
      measured.max(ascending).ifPresent(it -> versus(work, contender, it, Target.atLeast(factor)));
    } else {
      measured.min(ascending).ifPresent(it -> versus(work, it, contender, Target.atLeast(factor)));
    }
  }

  public void ratio(String what, Optional<Double> over, Optional<Double> under, Target target) {
    if (over.isPresent() && under.isPresent()) {
      compare(what, over.get() / under.get(), target);
    }
  }

  public Optional<Double> median(String work, String contender) {
    return Optional.ofNullable(rows.get(work))
        .filter(row -> row.samples().containsKey(contender))
        .map(row -> row.median(contender));
  }

  private void compare(String what, double value, Target target) {
    var comparison = new Comparison(what, value, target);
    if (!comparisons.contains(comparison)) {
      comparisons.add(comparison);
    }
  }
}
