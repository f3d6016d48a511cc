package dev.dibs.bench.contender;

import dev.dibs.bench.Load;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A process under measurement. */
public record Child(Process process, long startedNanos) implements AutoCloseable {
  public static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  /** Starts a process that speaks on its standard output; its errors go to the log. */
  static Child speaking(List<String> command, Map<String, String> settings, Path log)
      throws IOException {
    return start(builder(command, settings, log));
  }

  /** Starts a process whose whole output goes to the log. */
  public static Child logging(List<String> command, Map<String, String> settings, Path log)
      throws IOException {
    var builder = builder(command, settings, log);
    return start(builder.redirectOutput(builder.redirectError()));
  }

  public double millisSinceStart() {
    return Load.secondsSince(startedNanos) * 1000;
  }

  /** Resident memory once the start has settled. */
  public double idleMegabytes() throws IOException, InterruptedException {
    Thread.sleep(1200);
    return megabytes("VmRSS:");
  }

  double peakMegabytes() throws IOException {
    return megabytes("VmHWM:");
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
    process.destroyForcibly().onExit().join();
  }

  /** Not a number where there is no /proc, and the figure is then left out. */
  private double megabytes(String field) throws IOException {
    Path status = Path.of("/proc", Long.toString(process.pid()), "status");
    return (Files.exists(status) ? Files.readAllLines(status) : List.<String>of())
        .stream()
            .filter(line -> line.startsWith(field))
            .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6)
            .findFirst()
            .orElse(Double.NaN);
  }

  private static ProcessBuilder builder(
      List<String> command, Map<String, String> settings, Path log) {
    var builder = new ProcessBuilder(command);
    builder.environment().putAll(settings);
    return builder.redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
  }

  private static Child start(ProcessBuilder builder) throws IOException {
    long now = System.nanoTime();
    return new Child(builder.start(), now);
  }
}
