package dev.dibs.failover;

import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One database machine: a Patroni, and the PostgreSQL that it runs. */
final class Member {
  private final PatroniCluster cluster;
  private final String name;
  private final int port = Ports.free();
  private final Client api = new Client(Ports.free());
  private @Nullable Process patroni;

  Member(PatroniCluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
  }

  String address() {
    return "127.0.0.1:" + port;
  }

  void start() {
    String apiAddress = "127.0.0.1:" + api.port();
    patroni =
        cluster.startPatroni(
            name,
            Map.of(
                "PATRONI_RESTAPI_LISTEN",
                apiAddress,
                "PATRONI_RESTAPI_CONNECT_ADDRESS",
                apiAddress,
                "PATRONI_POSTGRESQL_LISTEN",
                address(),
                "PATRONI_POSTGRESQL_CONNECT_ADDRESS",
                address(),
                "PATRONI_POSTGRESQL_DATA_DIR",
                data().toString(),
                "PATRONI_POSTGRESQL_PGPASS",
                data() + ".pgpass"));
  }

  /** As when the machine loses power: nothing gets to say goodbye, or to give up the lead. */
  void kill() {
    if (patroni == null) {
      return;
    }
    List<ProcessHandle> all = new ArrayList<>(List.of(patroni.toHandle()));
    patroni.descendants().forEach(all::add);
    postmaster()
        .ifPresent(
            server -> {
              all.add(server);
              server.descendants().forEach(all::add);
            });
    all.forEach(ProcessHandle::destroyForcibly);
    patroni.onExit().join();
    patroni = null;
  }

  /** A superuser's connection. */
  Sql connect(String database) {
    String url = "postgres://postgres:%s@%s/%s".formatted(cluster.password, address(), database);
    return new Sql(TestDatabase.connect(url));
  }

  boolean isPrimary() {
    try (Sql sql = connect("postgres")) {
      return sql.text("select pg_is_in_recovery()").equals("f");
    } catch (Sql.Failure down) {
      return false;
    }
  }

  boolean listsAsSynchronous(Member standby) {
    try {
      return list(api.get("/cluster").json().path("members")).stream()
          .filter(member -> text(member, "name").equals(standby.name))
          .anyMatch(
              member ->
                  text(member, "role").equals("sync_standby")
                      && text(member, "state").matches("running|streaming"));
    } catch (UncheckedIOException down) {
      return false;
    }
  }

  /** What `patronictl switchover` asks for. It returns once the other leads. */
  void switchOverTo(Member standby) {
    String login =
        Base64.getEncoder().encodeToString(("patroni:" + cluster.password).getBytes(UTF_8));
    Reply reply =
        api.withHeader("Authorization", "Basic " + login)
            .send("switchover", obj("leader", name, "candidate", standby.name));
    // Patroni answers 503 if it tires of waiting for the outcome.
    assertThat(reply.body()).containsPattern("Successfully switched over|status unknown");
  }

  private Path data() {
    return cluster.folder().resolve(name);
  }

  /** Patroni detaches it, so it is found by its file, and known by its folder. */
  private Optional<ProcessHandle> postmaster() {
    Path pidFile = data().resolve("postmaster.pid");
    if (!Files.exists(pidFile)) {
      return Optional.empty();
    }
    return Program.read(pidFile)
        .lines()
        .findFirst()
        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
        .filter(it -> it.info().commandLine().orElse("").contains(data().toString()));
  }
}
