package dev.dibs.junit;

import dev.dibs.client.Dibs;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;

/**
 * A running Dibs. It is in containers where Docker runs, and else a process with an embedded
 * PostgreSQL. The system property {@code dibs.containers}, true or false, overrides that choice,
 * and {@code dibs.jar} names a server's jar to use in place of the one in this library.
 *
 * @param url its address
 * @param apiKey a key with every scope
 * @param jdbcUrl its database, with a superuser's name and password, for an application that shares
 *     it
 */
public record DibsServer(String url, String apiKey, String jdbcUrl) {
  private static @Nullable DibsServer shared;

  /**
   * The one server of this JVM, which starts on the first call and goes with its data when the JVM
   * ends. Tests that must not see each other's jobs need queues of their own.
   */
  public static synchronized DibsServer shared() {
    if (shared == null) {
      String key = UUID.randomUUID().toString();
      try {
        shared = usesContainers() ? InContainers.start(jar(), key) : AsProcess.start(jar(), key);
      } catch (IOException e) {
        throw new UncheckedIOException("Dibs did not start: " + e.getMessage(), e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("interrupted while Dibs started", e);
      }
    }
    return shared;
  }

  /** A new client of this server. */
  public Dibs client() {
    return Dibs.builder().url(url).apiKey(apiKey).build();
  }

  private static boolean usesContainers() {
    String chosen = System.getProperty("dibs.containers");
    return chosen == null
        ? DockerClientFactory.instance().isDockerAvailable()
        : Boolean.parseBoolean(chosen);
  }

  private static Path jar() throws IOException {
    String named = System.getProperty("dibs.jar");
    if (named != null) {
      return Path.of(named).toRealPath();
    }
    try (InputStream bundled = DibsServer.class.getResourceAsStream("dibs.jar")) {
      if (bundled == null) {
        throw new IOException("this library was built before the server, so set dibs.jar");
      }
      Path folder = Files.createTempDirectory("dibs-jar-");
      Path jar = folder.resolve("dibs.jar");
      folder.toFile().deleteOnExit();
      jar.toFile().deleteOnExit();
      Files.copy(bundled, jar);
      return jar;
    }
  }
}
