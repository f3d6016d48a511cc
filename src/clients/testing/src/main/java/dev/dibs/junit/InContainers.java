package dev.dibs.junit;

import java.nio.file.Path;
import java.time.Duration;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.MountableFile;

/** Dibs and PostgreSQL in two containers, which Testcontainers removes when the JVM ends. */
final class InContainers {
  private static final int DATABASE_PORT = 5432;
  private static final int PORT = 8080;

  private InContainers() {}

  static DibsServer start(Path jar, String key) {
    GenericContainer<?> database = new GenericContainer<>("postgres:17-alpine");
    database
        .withNetwork(Network.SHARED)
        .withNetworkAliases("dibs-database")
        .withEnv("POSTGRES_PASSWORD", key)
        .withExposedPorts(DATABASE_PORT)
        // The image starts PostgreSQL once to set it up, and then again.
        .waitingFor(Wait.forLogMessage(".*ready to accept connections.*\\s", 2))
        .start();
    GenericContainer<?> dibs = new GenericContainer<>("eclipse-temurin:21-jre");
    dibs.withNetwork(Network.SHARED)
        .withCopyFileToContainer(MountableFile.forHostPath(jar), "/dibs.jar")
        .withCommand("java", "-jar", "/dibs.jar")
        .withEnv("DATABASE_URL", "postgres://postgres:" + key + "@dibs-database/postgres")
        .withEnv("DIBS_HOST", "0.0.0.0")
        .withEnv("DIBS_API_KEYS", key + ":admin")
        .withExposedPorts(PORT)
        .waitingFor(Wait.forHttp("/q/health/ready").withStartupTimeout(Duration.ofMinutes(3)))
        .start();
    return new DibsServer(
        "http://" + dibs.getHost() + ":" + dibs.getMappedPort(PORT),
        key,
        "jdbc:postgresql://%s:%d/postgres?user=postgres&password=%s"
            .formatted(database.getHost(), database.getMappedPort(DATABASE_PORT), key));
  }
}
