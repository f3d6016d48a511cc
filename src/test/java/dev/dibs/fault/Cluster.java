package dev.dibs.fault;

import static dev.dibs.testing.Trees.obj;

import dev.dibs.db.embedded.EmbeddedPostgres;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Cleanup;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Three instances that reach a PostgreSQL server of their own through a cutting proxy. */
final class Cluster implements Deployment, AutoCloseable {
  private static final Duration RECOVERY_PATIENCE = Duration.ofSeconds(60);

  private final Path folder;
  private final EmbeddedPostgres postgres;
  private final CuttingProxy proxy;
  private final List<Node> nodes;

  Cluster() throws IOException {
    // Not under target: run as root, the server is another user, who may not be able to get there.
    folder = Files.createTempDirectory("dibs-fault-");
    postgres = Cleanup.atExit(EmbeddedPostgres.start(folder, Map.of("shared_buffers", "256MB")));
    proxy = new CuttingProxy(postgres.port());
    String url = postgres.url().replace(":" + postgres.port() + "/", ":" + proxy.port() + "/");
    Program program = Program.withoutDatabase().env("DATABASE_URL", url + "?sslmode=disable");
    nodes = List.of(new Node(program), new Node(program), new Node(program));
    nodes.forEach(Node::awaitStarted);
  }

  @Override
  public List<Node> nodes() {
    return nodes;
  }

  CuttingProxy proxy() {
    return proxy;
  }

  EmbeddedPostgres postgres() {
    return postgres;
  }

  /** A superuser's connection that does not pass the proxy. */
  @Override
  public Sql connect() {
    return new Sql(TestDatabase.connect(postgres.url()));
  }

  /** Whether this very process gets a write through to the database again. */
  boolean recovers(Node node) {
    Instance instance = node.awaitStarted();
    return Time.await(
        RECOVERY_PATIENCE,
        () -> instance.isAlive() && instance.send("reap", obj()).status() == 200);
  }

  @Override
  public void close() throws IOException {
    nodes.forEach(node -> node.awaitStarted().close());
    proxy.close();
    postgres.close();
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
