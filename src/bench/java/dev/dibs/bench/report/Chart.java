package dev.dibs.bench.report;

import dev.dibs.bench.contender.Peer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** An SVG of bars: a panel for each work in which a peer took part. */
final class Chart {
  private static final int PANEL_WIDTH = 460;
  private static final int PANEL_HEIGHT = 150;
  private static final int LABEL_WIDTH = 90;
  private static final int LONGEST_BAR = 280;

  private Chart() {}

  static String svg(Results results) {
    var panels = new StringBuilder();
    int count = 0;
    for (var row : results.rows().entrySet()) {
      if (Peer.NAMES.stream().anyMatch(row.getValue().samples()::containsKey)
          && !row.getValue().unit().equals("bytes")) {
        panels.append(panel(row.getKey(), row.getValue(), count++));
      }
    }
    return """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">
        <title>Dibs and its peers</title>
        <rect width="100%%" height="100%%" fill="#fff"/>
        %s</svg>
        """
        .formatted(2 * PANEL_WIDTH + 16, (count + 1) / 2 * PANEL_HEIGHT + 16, panels);
  }

  private static String panel(String work, Results.Row row, int place) {
    List<String> names =
        Stream.concat(Stream.of("native", "jar"), Peer.NAMES.stream())
            .filter(row.samples()::containsKey)
            .toList();
    double longest = names.stream().mapToDouble(row::median).max().orElseThrow();
    var bars = new StringBuilder();
    for (int i = 0; i < names.size(); i++) {
      bars.append(bar(names.get(i), row.median(names.get(i)), longest, 24 + 19 * i));
    }
    return """
        <g transform="translate(%d %d)">
        <text font-weight="bold">%s</text>
        <text y="15" fill="#57606a">%s; %s is better</text>
        %s</g>
        """
        .formatted(
            16 + place % 2 * PANEL_WIDTH,
            24 + place / 2 * PANEL_HEIGHT,
            work,
            row.moreIsBetter() ? "jobs " + row.unit() : row.unit(),
            row.moreIsBetter() ? "more" : "less",
            bars);
  }

  private static String bar(String name, double value, double longest, int top) {
    boolean peer = Peer.NAMES.contains(name);
    double length = Math.max(1, LONGEST_BAR * value / longest);
    return String.format(
        Locale.ROOT,
        """
        <text y="%d">%s</text><rect x="%d" y="%d" width="%.1f" height="14" fill="%s"/><text x="%.1f" y="%d">%s</text>
        """,
        top + 11,
        peer ? name : "Dibs " + name,
        LABEL_WIDTH,
        top,
        length,
        peer ? "#afb8c1" : name.equals("native") ? "#0969da" : "#80b8f5",
        LABEL_WIDTH + length + 6,
        top + 11,
        Report.number(value));
  }
}
