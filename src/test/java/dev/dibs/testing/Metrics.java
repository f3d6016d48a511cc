package dev.dibs.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;

/** One scrape of an instance's Prometheus metrics. */
public record Metrics(String text) {
  public static Metrics of(Client server) {
    Reply reply = server.get("/q/metrics");
    assertThat(reply.status()).as("%s", reply).isEqualTo(200);
    return new Metrics(reply.body());
  }

  /** The sum of the metric's series that have these labels, given as names and values in turn. */
  public double value(String metric, String... labels) {
    Stream<String> series =
        text.lines().filter(line -> line.startsWith(metric + "{") || line.startsWith(metric + " "));
    for (int i = 0; i < labels.length; i += 2) {
      String label = labels[i] + "=\"" + labels[i + 1] + "\"";
      series = series.filter(line -> line.contains(label));
    }
    return series
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }
}
