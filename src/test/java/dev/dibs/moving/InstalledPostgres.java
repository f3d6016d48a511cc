package dev.dibs.moving;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.dibs.testing.process.Cleanup;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A server from Debian's package, which has the backup tools that the embedded one lacks. */
final class InstalledPostgres implements AutoCloseable {
  /** With characters that a URL, a shell and SQL each treat specially. */
  static final String PASSWORD = "it's 100% \\n$secret@";

  private static final String ENCODED_PASSWORD = "it's%20100%25%20%5Cn$secret%40";
  private static final boolean AS_ROOT = System.getProperty("user.name").equals("root");

  // Not under target: run as root, the server is another user, who may not be able to get there.
  private final Path folder = Files.createTempDirectory("dibs-installed-");
  private final int port = Ports.free();
  private String data = "data";

  InstalledPostgres(String... settings) throws IOException {
    Cleanup.atExit(this);
    if (AS_ROOT) {
      var accounts = folder.getFileSystem().getUserPrincipalLookupService();
      Files.setOwner(folder, accounts.lookupPrincipalByName("nobody"));
    }
    Files.writeString(folder.resolve("password"), PASSWORD);
    run(
        "initdb",
        "--pgdata=data",
        "--username=postgres",
        "--pwfile=password",
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--no-locale",
        "--no-sync");
    configure("port = " + port, "listen_addresses = '127.0.0.1'", "unix_socket_directories = ''");
    configure(settings);
    start();
  }

  /** The oldest version's programs. Without any, the calling test is left out, or fails in CI. */
  static Path programs() {
    Optional<Path> found =
        Stream.of(14, 15, 16, 17, 18)
            .map(major -> Path.of("/usr/lib/postgresql/" + major + "/bin"))
            .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
            .findFirst();
    if (found.isEmpty()) {
      String reason = "Left out: the tests of moves and restores, which need Debian's postgresql";
      assertThat(System.getenv("DIBS_TEST_TOOLS")).as(reason).isNotEqualTo("required");
      System.out.println(reason);
      abort(reason);
    }
    return found.orElseThrow();
  }

  /** The superuser's URL of the database postgres. */
  String url() {
    return "postgres://postgres:" + ENCODED_PASSWORD + "@127.0.0.1:" + port + "/postgres";
  }

  /** Runs one of PostgreSQL's programs in the server's folder, and asserts that it succeeds. */
  void run(String program, String... arguments) {
    List<String> words = new ArrayList<>();
    if (AS_ROOT) {
      // PostgreSQL refuses to run as root.
      words.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
    }
    words.add(programs().resolve(program).toString());
    words.addAll(List.of(arguments));
    Path output = folder.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(words)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().keySet().retainAll(List.of("PATH"));
    try {
      assertThat(builder.start().onExit().join().exitValue())
          .as(() -> program + " said: " + Program.read(output))
          .isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Crashes, and comes back on the same port from a base backup, to recover as the settings say.
   */
  void recoverFrom(String backup, String... settings) throws IOException {
    stop();
    data = backup;
    configure(settings);
    Files.createFile(folder.resolve(data).resolve("recovery.signal"));
    start();
  }

  private void configure(String... settings) throws IOException {
    Files.write(
        folder.resolve(data).resolve("postgresql.conf"),
        List.of(settings),
        StandardOpenOption.APPEND);
  }

  private void start() {
    run("pg_ctl", "start", "--pgdata=" + data, "--log=postgres.log", "--wait");
  }

  private void stop() {
    if (Files.exists(folder.resolve(data).resolve("postmaster.pid"))) {
      run("pg_ctl", "stop", "--pgdata=" + data, "--mode=immediate", "--wait");
    }
  }

  @Override
  public void close() {
    stop();
    Folders.deleteInBackground(folder);
  }
}
