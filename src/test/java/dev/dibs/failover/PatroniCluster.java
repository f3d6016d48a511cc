package dev.dibs.failover;

import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.dibs.testing.Client;
import dev.dibs.testing.process.Cleanup;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The set-up in deploy/patroni, on loopback: one etcd, a primary and a synchronous standby. */
final class PatroniCluster implements AutoCloseable {
  private static final Path DEPLOY = Path.of("deploy/patroni");
  private static final boolean AS_ROOT = System.getProperty("user.name").equals("root");

  /** Keeps the servers away from the machine's own watchdog and socket folder. */
  private static final String ON_A_SHARED_MACHINE =
      """
      watchdog: {mode: "off"}
      postgresql: {parameters: {unix_socket_directories: ""}}
      """;

  final String password = UUID.randomUUID().toString();

  // Not under target: run as root, the servers are another user, who may not be able to get there.
  private final Path folder = Files.createTempDirectory("dibs-patroni-");
  private final Path logs = Program.newFolder("patroni-");
  private final int etcdPort = Ports.free();
  private final Process etcd;
  private final List<Member> members;

  PatroniCluster() throws IOException {
    Path config = Files.createDirectory(folder.resolve("config"));
    Files.copy(DEPLOY.resolve("patroni.yml"), config.resolve("1.yml"));
    Files.writeString(config.resolve("2.yml"), ON_A_SHARED_MACHINE);
    if (AS_ROOT) {
      var accounts = folder.getFileSystem().getUserPrincipalLookupService();
      Files.setOwner(folder, accounts.lookupPrincipalByName("nobody"));
    }
    members = List.of(new Member(this, "db1"), new Member(this, "db2"));
    etcd = startEtcd();
    Cleanup.atExit(this);
  }

  /** Leaves the calling test out, and says so, unless the tools are there or were asked for. */
  static void assumeInstalled() {
    if (Stream.of(onPath("patroni"), onPath("etcd"), postgresPrograms())
        .anyMatch(Optional::isEmpty)) {
      String reason =
          "Left out: the failover test, which needs patroni, python3-etcd, etcd-server and postgresql";
      assertThat(System.getenv("DIBS_TEST_TOOLS")).as(reason).isNotEqualTo("required");
      System.out.println(reason);
      abort(reason);
    }
  }

  List<Member> members() {
    return members;
  }

  Member awaitPrimary() {
    return eventually()
        .until(() -> members.stream().filter(Member::isPrimary).findFirst(), Optional::isPresent)
        .orElseThrow();
  }

  /** Waits until Patroni has recorded it, since only then may it be promoted. */
  Member awaitSynchronousStandby() {
    Member primary = awaitPrimary();
    Member standby = members.get(1 - members.indexOf(primary));
    eventually().until(() -> primary.listsAsSynchronous(standby));
    return standby;
  }

  Path folder() {
    return folder;
  }

  Process startPatroni(String name, Map<String, String> own) {
    Map<String, String> settings = new HashMap<>(own);
    settings.put("PATRONI_NAME", name);
    settings.put("PATRONI_ETCD3_HOSTS", "127.0.0.1:" + etcdPort);
    settings.put("PATRONI_POSTGRESQL_BIN_DIR", postgresPrograms().orElseThrow().toString());
    Stream.of("RESTAPI", "SUPERUSER", "REPLICATION")
        .forEach(login -> settings.put("PATRONI_" + login + "_PASSWORD", password));
    return start(name, "patroni.env", settings, "patroni", "config");
  }

  private Process startEtcd() {
    String client = "http://127.0.0.1:" + etcdPort;
    String peer = "http://127.0.0.1:" + Ports.free();
    Process started =
        start(
            "etcd",
            "etcd.env",
            Map.of(
                "ETCD_DATA_DIR", folder.resolve("etcd").toString(),
                "ETCD_LISTEN_CLIENT_URLS", client,
                "ETCD_ADVERTISE_CLIENT_URLS", client,
                "ETCD_LISTEN_PEER_URLS", peer,
                "ETCD_INITIAL_ADVERTISE_PEER_URLS", peer,
                "ETCD_INITIAL_CLUSTER", "etcd1=" + peer),
            "etcd");
    var health = new Client(etcdPort);
    eventually().ignoreExceptions().until(() -> health.get("/health").status() == 200);
    return started;
  }

  /** With the deployed file's settings, but this machine's addresses, folders and passwords. */
  private Process start(String name, String file, Map<String, String> local, String... command) {
    Map<String, String> settings = readSettings(DEPLOY.resolve(file));
    assertThat(settings).containsKeys(local.keySet().toArray(String[]::new));
    settings.putAll(local);
    assertThat(settings.values()).noneMatch(value -> value.matches(".*(10\\.0\\.0\\.|/var/lib).*"));

    List<String> words = new ArrayList<>();
    if (AS_ROOT) {
      // PostgreSQL refuses to run as root.
      words.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
    }
    words.addAll(List.of(command));
    ProcessBuilder builder =
        new ProcessBuilder(words)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(logs.resolve(name + ".log").toFile()));
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().putAll(Map.of("HOME", folder.toString(), "LC_ALL", "C"));
    builder.environment().putAll(settings);
    return Program.spawn(builder);
  }

  private static Map<String, String> readSettings(Path file) {
    return Program.read(file)
        .lines()
        .filter(line -> line.matches("\\w+=.*"))
        .map(line -> line.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  private static Optional<Path> onPath(String program) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(directory -> Path.of(directory, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** Where Debian puts them. The embedded server's lack pg_basebackup and pg_rewind. */
  private static Optional<Path> postgresPrograms() {
    return Stream.of(18, 17, 16, 15, 14)
        .map(major -> Path.of("/usr/lib/postgresql/" + major + "/bin"))
        .filter(bin -> Files.isExecutable(bin.resolve("pg_rewind")))
        .findFirst();
  }

  @Override
  public void close() {
    members.forEach(Member::kill);
    etcd.destroyForcibly().onExit().join();
    if (Files.exists(folder)) {
      try (Stream<Path> paths = Files.walk(folder)) {
        paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
