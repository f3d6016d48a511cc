package dev.dibs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A native image takes -D and -X options out of its arguments, even after "--". Those are meant for
 * the user's command, as in {@code dibs work q -- java -Xmx1g -Dmode=live App}, so they are put
 * back.
 */
final class OriginalArguments {
  private OriginalArguments() {}

  static String[] restore(String[] given) {
    return List.of(given).contains("--") ? restore(List.of(given), ofThisProcess()) : given;
  }

  static String[] restore(List<String> given, List<String> original) {
    int dashes = given.indexOf("--");
    List<String> command = original.subList(Math.max(0, original.indexOf("--")), original.size());
    boolean sameOtherwise =
        withoutVmOptions(command).equals(withoutVmOptions(given.subList(dashes, given.size())));
    Stream<String> restored =
        sameOtherwise
            ? Stream.concat(given.stream().limit(dashes), command.stream())
            : given.stream();
    return restored.toArray(String[]::new);
  }

  private static List<String> withoutVmOptions(List<String> arguments) {
    return arguments.stream().filter(a -> !a.startsWith("-D") && !a.startsWith("-X")).toList();
  }

  /** On Linux, Java's own answer is missing for a long command line. */
  private static List<String> ofThisProcess() {
    try {
      String line = new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), UTF_8);
      List<String> words = List.of(line.split("\0", -1));
      return words.subList(0, words.size() - 1);
    } catch (IOException notLinux) {
      return ProcessHandle.current().info().arguments().map(List::of).orElse(List.of());
    }
  }
}
