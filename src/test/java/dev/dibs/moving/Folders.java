package dev.dibs.moving;

import dev.dibs.testing.Background;
import dev.dibs.testing.process.Cleanup;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

final class Folders {
  private Folders() {}

  /** While the next tests run: on some disks a server's thousands of files take many seconds. */
  static void deleteInBackground(Path folder) {
    if (Files.exists(folder)) {
      Cleanup.<AutoCloseable>atExit(Background.run(() -> delete(folder))::join);
    }
  }

  private static void delete(Path folder) {
    try (Stream<Path> paths = Files.walk(folder)) {
      paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
