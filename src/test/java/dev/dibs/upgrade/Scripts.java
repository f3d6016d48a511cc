package dev.dibs.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The SQL scripts in the source tree. */
final class Scripts {
  static final Path FOLDER = Path.of("src/main/resources/db");

  /** What the tests keep about the schema. */
  static final Path RECORDS = Path.of("src/test/resources/schema");

  private Scripts() {}

  /** Whether this run was asked to write the records, not just to check them. */
  static boolean writing() {
    return Boolean.getBoolean("dibs.schema.write");
  }

  /** Each script's SHA-256, by its path, or for a migration by its name. */
  static SortedMap<String, String> checksums() {
    try (Stream<Path> files = Files.walk(FOLDER)) {
      SortedMap<String, String> checksums = new TreeMap<>();
      for (Path script : files.filter(file -> file.toString().endsWith(".sql")).toList()) {
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(read(script).getBytes(UTF_8));
        checksums.put(
            FOLDER.relativize(script).toString().replace('\\', '/').replace("migration/", ""),
            HexFormat.of().formatHex(digest));
      }
      return checksums;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The numbered migrations' file names, oldest first. */
  static List<String> migrations() {
    return checksums().keySet().stream()
        .filter(Scripts::isMigration)
        .sorted(Comparator.comparingInt(Scripts::versionOf))
        .toList();
  }

  static boolean isMigration(String script) {
    return script.startsWith("V");
  }

  static int versionOf(String migration) {
    return Integer.parseInt(migration.substring(1, migration.indexOf("__")));
  }

  /** A file's text, the same whichever line endings it was checked out with. */
  static String read(Path file) throws IOException {
    return Files.readString(file).replace("\r\n", "\n");
  }
}
