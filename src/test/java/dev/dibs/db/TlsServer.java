package dev.dibs.db;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.db.embedded.EmbeddedPostgres;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** A PostgreSQL that admits only TLS, with a self-signed certificate for the name localhost. */
public record TlsServer(EmbeddedPostgres postgres, Path folder) implements AutoCloseable {
  private static final String STORE_PASSWORD = "changeit";

  public static TlsServer start() throws Exception {
    Path folder = Program.newFolder("tls-");
    createIdentity(folder, "server", "RSA");
    createIdentity(folder, "stranger", "RSA");
    Path rules = folder.resolve("rules.conf");
    Files.writeString(
        rules,
        """
        hostssl all in_the_clear 127.0.0.1/32 password
        hostssl all unchecked 127.0.0.1/32 trust
        hostssl all all 127.0.0.1/32 scram-sha-256
        """);
    Map<String, String> settings =
        Map.of(
            "ssl", "on",
            "ssl_cert_file", folder.resolve("server.crt").toString(),
            "ssl_key_file", folder.resolve("server.key").toString(),
            "hba_file", rules.toString());
    return new TlsServer(EmbeddedPostgres.start(folder, settings), folder);
  }

  Path certificate() {
    return folder.resolve("server.crt");
  }

  /** One for the same name that the server does not hold. */
  Path otherCertificate() {
    return folder.resolve("stranger.crt");
  }

  /** For the length of the test, shows a certificate whose signature has no hash to bind to. */
  void withUnbindableCertificate(Runnable test) throws Exception {
    createIdentity(folder, "unbindable", "Ed25519");
    show("unbindable");
    try {
      test.run();
    } finally {
      show("server");
    }
  }

  private void show(String identity) {
    try (Sql sql = superuser()) {
      sql.execute("alter system set ssl_cert_file = '" + folder.resolve(identity + ".crt") + "'");
      sql.execute("alter system set ssl_key_file = '" + folder.resolve(identity + ".key") + "'");
    }
    postgres.restart();
  }

  /** The flags that make the server's certificate one that a JVM or native image trusts. */
  List<String> trustStoreFlags() {
    return List.of(
        "-Djavax.net.ssl.trustStore=" + folder.resolve("server.p12"),
        "-Djavax.net.ssl.trustStorePassword=" + STORE_PASSWORD);
  }

  Sql superuser() {
    return new Sql(TestDatabase.connect(postgres.url()));
  }

  @Override
  public void close() {
    postgres.close();
  }

  private static void createIdentity(Path folder, String name, String algorithm) throws Exception {
    Path store = folder.resolve(name + ".p12");
    var keytool =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    String arguments =
        "-genkeypair -alias key -dname CN=localhost -ext san=dns:localhost -keyalg " + algorithm;
    keytool.command().addAll(List.of(arguments.split(" ")));
    keytool.command().addAll(List.of("-keystore", store.toString(), "-storepass", STORE_PASSWORD));
    assertThat(Program.spawn(keytool).waitFor()).as("keytool's exit code").isZero();

    var keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
    writePem(folder.resolve(name + ".crt"), "CERTIFICATE", keys.getCertificate("key").getEncoded());
    byte[] key = keys.getKey("key", STORE_PASSWORD.toCharArray()).getEncoded();
    writePem(folder.resolve(name + ".key"), "PRIVATE KEY", key);
  }

  private static void writePem(Path file, String kind, byte[] der) throws Exception {
    String body = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII)).encodeToString(der);
    Files.writeString(
        file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(kind, body, kind));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
  }
}
