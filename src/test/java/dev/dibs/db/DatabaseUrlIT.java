package dev.dibs.db;

import static dev.dibs.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.dibs.db.config.DatabaseUrl;
import dev.dibs.db.connect.Dialer;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.sqlclient.SqlConnection;
import java.net.URLEncoder;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DATABASE_URL against a server that admits only TLS, so whatever works was encrypted. */
class DatabaseUrlIT {
  private static final String PASSWORD = "p@ss/w:rd?#% +&$$x";

  /** A URL may hold a bare dollar sign, which must not be read as an expression. */
  private static final String ENCODED = encode(PASSWORD).replace("%24", "$");

  private static final String KEY = "a-key-with-$$-and-${braces}-in-it";

  private static TlsServer server;
  private static Vertx vertx;

  @BeforeAll
  static void start() throws Exception {
    server = TlsServer.start();
    vertx = Vertx.vertx();
    try (Sql sql = server.superuser()) {
      sql.execute("create role app login password '" + PASSWORD + "'");
    }
  }

  @AfterAll
  static void stop() {
    vertx.close().toCompletionStage().toCompletableFuture().join();
    server.close();
  }

  @Test
  void requireWorksWithAPercentEncodedPassword() {
    String url = url("127.0.0.1", newDatabase(), "sslmode=require&channel_binding=require");

    assertMigratesWritesAndReads(Program.withoutDatabase().env("DATABASE_URL", url));
  }

  @Test
  void verifyFullWorksInTheJdbcFormWithARootCertificate() {
    String url =
        "jdbc:postgresql://localhost:%d/%s?user=app&password=%s&sslmode=verify-full&sslrootcert=%s"
            .formatted(
                server.postgres().port(), newDatabase(), ENCODED, encode(server.certificate()));

    assertMigratesWritesAndReads(Program.withoutDatabase().env("DATABASE_URL", url));
  }

  @Test
  void verifyFullWorksWithTheSystemsTrust() {
    Program program =
        Program.withoutDatabase()
            .env("DATABASE_URL", url("localhost", newDatabase(), "sslmode=verify-full"));
    server.trustStoreFlags().forEach(program::flag);

    assertMigratesWritesAndReads(program);
  }

  @Test
  void aServerThatIsNotTrustedIsNotUsedAndTheLogSaysWhy() {
    String url = url("localhost", newDatabase(), "sslmode=verify-full");

    try (Instance instance = Program.withoutDatabase().env("DATABASE_URL", url).launch()) {
      await().atMost(Duration.ofSeconds(90)).until(() -> instance.log().contains("certifica"));
      assertThat(instance.log()).doesNotContain(PASSWORD, ENCODED);
    }
  }

  @Test
  void aMalformedUrlStopsTheStartWithoutShowingThePassword() {
    Instance instance =
        Program.withoutDatabase().env("DATABASE_URL", "postgres://u:hunter/2@localhost/d").launch();

    assertThat(instance.awaitExit()).isNotZero();
    assertThat(instance.log()).contains("DATABASE_URL", "percent-encode").doesNotContain("hunter");
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, '', true",
    "127.0.0.1, sslmode=allow, true",
    "127.0.0.1, sslmode=disable, false",
    "127.0.0.1, sslmode=require, true",
    "127.0.0.1, sslmode=require&sslrootcert=OTHER, false",
    "127.0.0.1, sslmode=verify-ca&sslrootcert=OWN, true",
    "localhost, sslmode=verify-ca&sslrootcert=OTHER, false",
    "localhost, sslmode=verify-full&sslrootcert=OWN, true",
    "127.0.0.1, sslmode=verify-full&sslrootcert=OWN, false",
    "localhost, sslmode=verify-full&sslrootcert=OTHER, false",
    "localhost, sslmode=verify-full, false"
  })
  void bothDriversAcceptAndRefuseTheSameServers(String host, String query, boolean accepted) {
    String withFiles =
        query
            .replace("=OWN", "=" + encode(server.certificate()))
            .replace("=OTHER", "=" + encode(server.otherCertificate()));
    var url = DatabaseUrl.parse(url(host, "postgres", withFiles));

    assertThat(jdbcFailure(url) == null).as("JDBC").isEqualTo(accepted);
    assertThat(poolFailure(url) == null).as("Vert.x").isEqualTo(accepted);
  }

  /** The password is wrong, so a server that had been sent it would have said so. */
  @ParameterizedTest
  @CsvSource({"in_the_clear, password authentication failed", "unchecked, ''"})
  void channelBindingRefusesEveryOtherLogin(String role, String otherwise) {
    try (Sql sql = server.superuser()) {
      sql.execute("create role " + role + " login password 'right'");
    }
    String url =
        "postgres://%s:wrong@127.0.0.1:%d/postgres".formatted(role, server.postgres().port());
    var bound = DatabaseUrl.parse(url + "?channel_binding=require");

    assertThat(poolFailure(bound)).hasMessageContaining("channel_binding=require");
    assertThat(jdbcFailure(bound)).hasMessageMatching("(?is).*channel binding.*");
    Throwable unbound = poolFailure(DatabaseUrl.parse(url));
    assertThat(unbound == null ? "" : unbound.getMessage())
        .matches(otherwise.isEmpty() ? "" : ".*" + otherwise + ".*");
  }

  @Test
  void channelBindingIsNotGivenUpForACertificateThatAllowsNone() throws Exception {
    var unbound = DatabaseUrl.parse(url("127.0.0.1", "postgres", "sslmode=require"));
    var bound = DatabaseUrl.parse(url("127.0.0.1", "postgres", "channel_binding=require"));

    server.withUnbindableCertificate(
        () -> {
          assertThat(jdbcFailure(unbound)).isNull();
          assertThat(poolFailure(bound)).hasMessageContaining("channel_binding=require");
          assertThat(jdbcFailure(bound)).hasMessageMatching("(?is).*channel binding.*");
        });
  }

  @Test
  void aFullServerIsNotTakenForOneThatRefusesPlainConnections() {
    try (Sql sql = server.superuser()) {
      String database = newDatabase();
      sql.execute("alter database " + database + " connection limit 0");
      String url = url("127.0.0.1", database, "");
      assertThat(poolFailure(DatabaseUrl.parse(url + "sslmode=allow")))
          .hasMessageContaining("too many connections");

      try (Instance instance = Program.withoutDatabase().env("DATABASE_URL", url).launch()) {
        instance.awaitLive();
        eventually()
            .until(() -> instance.send("enqueue", "queue", "q").code().equals("overloaded"));
        assertThat(instance.log()).contains("too many connections").doesNotContain("pg_hba");

        sql.execute("alter database " + database + " connection limit -1");
        instance.awaitReady().call("enqueue", "queue", "q");
      }
    }
  }

  private static Throwable jdbcFailure(DatabaseUrl url) {
    return catchThrowable(
        () -> DriverManager.getConnection(url.jdbcUrl(), url.user(), url.password()).close());
  }

  private static Throwable poolFailure(DatabaseUrl url) {
    var dialer =
        new Dialer(vertx, url.requiresChannelBinding(), pool -> Future.failedFuture("no pool"));
    return catchThrowable(
        () ->
            dialer
                .open(vertx.getOrCreateContext(), url.connectOptions(url.hosts().get(0)))
                .compose(SqlConnection::close)
                .toCompletionStage()
                .toCompletableFuture()
                .get(1, TimeUnit.MINUTES));
  }

  private static void assertMigratesWritesAndReads(Program program) {
    try (Instance instance = program.env("DIBS_API_KEYS", KEY + ":admin").start()) {
      var client = instance.withKey(KEY);
      String id = client.call("enqueue", "queue", "q", "payload", "secret").get("id").asText();

      assertThat(client.call("get-job", "id", id).get("payload").asText()).isEqualTo("secret");
      assertThat(instance.log()).doesNotContain(PASSWORD, ENCODED);
    }
  }

  private static String url(String host, String database, String query) {
    return "postgresql://app:%s@%s:%d/%s?%s"
        .formatted(ENCODED, host, server.postgres().port(), database, query);
  }

  private static String newDatabase() {
    String name = "d" + UUID.randomUUID().toString().replace("-", "");
    try (Sql sql = server.superuser()) {
      sql.execute("create database " + name + " owner app");
    }
    return name;
  }

  private static String encode(Object text) {
    return URLEncoder.encode(text.toString(), UTF_8).replace("+", "%20");
  }
}
