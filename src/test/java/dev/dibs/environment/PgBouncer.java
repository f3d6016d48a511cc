package dev.dibs.environment;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.dibs.testing.process.Cleanup;
import dev.dibs.testing.process.Ports;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A PgBouncer process of the tests' own, on loopback, in transaction mode. */
final class PgBouncer implements AutoCloseable {
  private static final String CONFIGURATION =
      """
      [databases]
      * = host=%s port=%d

      [pgbouncer]
      listen_addr = 127.0.0.1
      listen_port = %d
      unix_socket_dir =
      auth_type = %s
      auth_file = %s
      pool_mode = transaction
      default_pool_size = %d
      max_client_conn = 500
      ignore_startup_parameters = %s
      ; Hand out a different server connection each time, so that leftover state shows.
      server_round_robin = 1
      server_idle_timeout = 5
      server_login_retry = 1
      log_connections = 0
      log_disconnections = 0
      """;

  private final Process process;
  private final Path directory;
  private final int port;

  private PgBouncer(Process process, Path directory, int port) {
    this.process = process;
    this.directory = directory;
    this.port = port;
  }

  /** Leaves the calling test out, and says so, unless PgBouncer is there or was asked for. */
  static void assumeInstalled() {
    boolean required = Environment.pooled() || "required".equals(System.getenv("DIBS_TEST_TOOLS"));
    if (program().isEmpty() && !required) {
      String reason = "Left out: the tests of a connection pooler, which need pgbouncer";
      System.out.println(reason);
      abort(reason);
    }
  }

  /** Starts one for every database on the login's server. It ends with this JVM at the latest. */
  static PgBouncer start(Login server, int serverConnections, String ignoredParameters) {
    Path program = program().orElseThrow(() -> new IllegalStateException("install pgbouncer"));
    try {
      Path directory = Files.createTempDirectory("dibs-pgbouncer");
      int port = Ports.free();
      Path users = directory.resolve("users.txt");
      Files.writeString(users, quote(server.user()) + " " + quote(server.password()) + "\n");
      Path configuration = directory.resolve("pgbouncer.ini");
      String auth = server.password().isEmpty() ? "trust" : "scram-sha-256";
      Files.writeString(
          configuration,
          CONFIGURATION.formatted(
              server.host(),
              server.port(),
              port,
              auth,
              users,
              serverConnections,
              ignoredParameters));

      List<String> command = new ArrayList<>(List.of(program.toString(), configuration.toString()));
      if ("root".equals(System.getProperty("user.name"))) {
        // PgBouncer refuses to run as root.
        command.addAll(1, List.of("-u", "nobody"));
        var accounts = directory.getFileSystem().getUserPrincipalLookupService();
        Files.setOwner(directory, accounts.lookupPrincipalByName("nobody"));
      }
      Path log = directory.resolve("log.txt");
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      PgBouncer pooler = Cleanup.atExit(new PgBouncer(process, directory, port));
      await()
          .atMost(Duration.ofSeconds(30))
          .until(() -> !process.isAlive() || Files.readString(log).contains("process up"));
      if (!process.isAlive()) {
        throw new IllegalStateException("PgBouncer did not start:\n" + Files.readString(log));
      }
      return pooler;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The same login, by way of this pooler. */
  Login inFrontOf(Login direct) {
    return direct.throughLoopback(port);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    for (String file : List.of("users.txt", "pgbouncer.ini", "log.txt", "")) {
      try {
        Files.deleteIfExists(directory.resolve(file));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Debian installs it in /usr/sbin, which is not on an ordinary user's PATH. */
  private static Optional<Path> program() {
    String path = System.getenv().getOrDefault("PATH", "") + File.pathSeparator + "/usr/sbin";
    return Stream.of(path.split(File.pathSeparator))
        .map(directory -> Path.of(directory, "pgbouncer"))
        .filter(Files::isExecutable)
        .findFirst();
  }

  private static String quote(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }
}
