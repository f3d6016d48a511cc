package dev.dibs.db.embedded;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/** The archive of PostgreSQL's programs that the jar carries for the platform it was built on. */
final class PostgresBinaries {
  private static final int OWNER_MAY_EXECUTE = 0b001_000_000;

  private PostgresBinaries() {}

  static @Nullable URL archive() {
    String os = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String system = os.startsWith("mac") ? "darwin" : os.startsWith("windows") ? "windows" : os;
    String processor = System.getProperty("os.arch").equals("aarch64") ? "arm_64" : "x86_64";
    return PostgresBinaries.class.getResource("/postgres-" + system + "-" + processor + ".txz");
  }

  /**
   * Unpacks the archive as {@code home}, unless that exists. A data folder thus keeps the programs
   * that made it, and stays readable when a later Dibs carries another major version.
   */
  static void install(Path home) throws IOException {
    if (Files.isDirectory(home)) {
      return;
    }
    URL archive = archive();
    if (archive == null) {
      throw new IOException("this build carries no PostgreSQL for this platform");
    }
    Path partial = home.resolveSibling(home.getFileName() + ".partial");
    try (var tar =
        new TarArchiveInputStream(
            new XZInputStream(new BufferedInputStream(archive.openStream())))) {
      for (var entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        if (!entry.isDirectory() && !entry.getName().endsWith(".a")) {
          unpack(tar, entry, partial);
        }
      }
    }
    Files.move(partial, home, StandardCopyOption.ATOMIC_MOVE);
  }

  private static void unpack(TarArchiveInputStream tar, TarArchiveEntry entry, Path folder)
      throws IOException {
    Path file = folder.resolve(entry.getName()).normalize();
    if (!file.startsWith(folder)) {
      throw new IOException("the archive's entry " + entry.getName() + " leaves its folder");
    }
    Files.createDirectories(file.getParent());
    Files.deleteIfExists(file);
    if (entry.isSymbolicLink()) {
      Files.createSymbolicLink(file, Path.of(entry.getLinkName()));
    } else if (entry.isLink()) {
      Files.copy(folder.resolve(entry.getLinkName()), file);
    } else {
      Files.copy(tar, file);
      if ((entry.getMode() & OWNER_MAY_EXECUTE) != 0) {
        file.toFile().setExecutable(true, false);
      }
    }
  }
}
