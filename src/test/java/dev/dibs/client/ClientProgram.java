package dev.dibs.client;

import dev.dibs.client.api.DibsException;
import dev.dibs.testing.process.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** An application with a JVM of its own, for the tests of what a JVM's settings change. */
final class ClientProgram {
  private static final long FULL_FOR_NANOS = Duration.ofMillis(1500).toNanos();

  private ClientProgram() {}

  /** Runs {@link #main} with these options of the JVM, and returns what it printed. */
  static String run(List<String> options, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.add(ClientProgram.class.getName());
    command.addAll(List.of(arguments));
    Path output = Program.newFolder("client-").resolve("output.log");
    Process process =
        Program.spawn(
            new ProcessBuilder(command)
                .redirectError(output.resolveSibling("errors.log").toFile())
                .redirectOutput(output.toFile()));
    try {
      process.onExit().orTimeout(100, TimeUnit.SECONDS).join();
    } finally {
      process.destroyForcibly();
    }
    return Program.read(output);
  }

  /** Takes {@code call} and some URLs, or {@code heap}, a URL and a queue. */
  public static void main(String[] arguments) {
    if (arguments[0].equals("heap")) {
      drainWithAHog(Dibs.builder().url(arguments[1]).build(), arguments[2]);
      return;
    }
    for (String url : List.of(arguments).subList(1, arguments.length)) {
      try {
        Dibs dibs = Dibs.builder().url(url).retryFor(Duration.ZERO).build();
        System.out.println(dibs.call("tick", Map.of()));
      } catch (DibsException failure) {
        System.out.println(failure.detail());
      }
    }
  }

  private static void drainWithAHog(Dibs dibs, String queue) {
    Worker worker = dibs.worker().concurrency(4).grace(Duration.ofSeconds(2));
    worker.consume(
        dibs.queue(queue, Integer.class),
        job -> {
          if (job.payload() == 8) {
            keepTheHeapFull();
          }
          Thread.sleep(50);
        });
    try {
      worker.drain();
    } catch (IllegalStateException failure) {
      System.out.println(failure.getMessage());
    }
    System.out.println("ended as " + worker.state());
  }

  @SuppressWarnings("ModifiedButNotUsed") // It is there to take up memory.
  private static void keepTheHeapFull() {
    List<byte[]> hoard = new ArrayList<>(1 << 18);
    long fullSince = 0;
    int size = 1 << 20;
    while (fullSince == 0 || System.nanoTime() - fullSince < FULL_FOR_NANOS) {
      try {
        hoard.add(new byte[size]);
      } catch (OutOfMemoryError full) {
        size /= 4;
        fullSince = fullSince == 0 && size == 0 ? System.nanoTime() : fullSince;
      }
    }
  }
}
