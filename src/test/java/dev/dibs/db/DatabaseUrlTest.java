package dev.dibs.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.dibs.db.config.DatabaseUrl;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.pgclient.SslMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgres://u:p@db.example:6543/app                     | db.example | 6543 | app   | u      | p
          POSTGRESQL://u:p@db.example/app                        | db.example | 5432 | app   | u      | p
          postgres://u@my_db:/                                   | my_db      | 5432 | u     | u      |
          postgres://u:a%40b%2F%3F%25+%C3%A9@h/my%20db           | h          | 5432 | my db | u      | a@b/?%+é
          postgres://me@corp:p@ss:w#rd@h/app                     | h          | 5432 | app   | me@corp | p@ss:w#rd
          postgres://u:p@[::1]:5433/app                          | ::1        | 5433 | app   | u      | p
          postgres://u:p@[2001:db8::1]/app                       | 2001:db8::1 | 5432 | app  | u      | p
          postgres:///app?host=h&port=1&user=u&password=a+b      | h          | 1    | app   | u      | a+b
          jdbc:postgresql://h/app?user=me@corp&password=a+b%26   | h          | 5432 | app   | me@corp | a b&
          postgres://u:p@h/app?channel_binding=require&pgbouncer=true&connect_timeout=9& | h | 5432 | app | u | p
          """)
  void readsUrlsAsProvidersPrintThem(
      String text, String host, int port, String database, String user, String password) {
    assertThat(DatabaseUrl.parse(" " + text + "\r\n"))
        .usingRecursiveComparison()
        .isEqualTo(
            new DatabaseUrl(host, port, database, user, password, SslMode.PREFER, null, null));
  }

  @ParameterizedTest
  @CsvSource({
    "postgres://u@h/d?sslmode=disable, DISABLE",
    "postgres://u@h/d?sslMode=REQUIRE, REQUIRE",
    "postgres://u@h/d?ssl=true, REQUIRE",
    "jdbc:postgresql://h/d?ssl=true, VERIFY_FULL",
    "postgres://u@h/d?sslmode=require&sslrootcert=ca.pem, VERIFY_CA",
    "postgres://u@h/d?sslmode=require&sslrootcert=system, VERIFY_FULL",
    "postgres://u@h/d?sslrootcert=system, VERIFY_FULL"
  })
  void theTlsModeIsNeverWeakerThanTheUrlsOwnDriverWouldMakeIt(String text, SslMode mode) {
    assertThat(DatabaseUrl.parse(text).sslMode()).isEqualTo(mode);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mysql://u:hunter2@h/d                     | must start with
          host=h password=hunter2                   | must start with
          postgres://u:hunter2/x@h/d                | percent-encode
          postgres://u:hunter2?x@h/d                | percent-encode
          postgres://u:hunter2%@h/d                 | %25
          postgres://u:hunter2%00@h/d               | NUL
          postgres://u:hunter2                      | port
          postgres://u:hunter2@h:65536/d            | port
          postgres://u:hunter2@a,b/d                | several hosts
          postgres://u:hunter2@a b/d                | host
          postgres://u:hunter2@/d?host=/run/pg      | Unix socket
          postgres://u:hunter2@h/d?sslmode=hunter2  | sslmode other than
          postgres://u:hunter2@h/d?sslmod=require   | TLS parameter
          """)
  void aBadUrlIsRefusedWithItsCauseAndWithoutItsPassword(String text, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DatabaseUrl.parse(text))
        .withMessageStartingWith("DATABASE_URL ")
        .withMessageContaining(cause)
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  @Test
  void printedFormsHoldNoPassword() {
    var url = DatabaseUrl.parse("postgres://u:hunter2@[::1]/a%3Fb?options=endpoint%3De-1");

    assertThat(url).hasToString("postgres://u@[::1]:5432/a%3Fb");
    assertThat(url.jdbcUrl())
        .isEqualTo("jdbc:postgresql://[::1]:5432/a%3Fb?sslmode=prefer&options=endpoint%3De-1");
    assertThat(url.connectOptions().getProperties()).containsEntry("options", "endpoint=e-1");
  }

  @Test
  void verifyFullChecksTheNameAndTrustsOnlyTheGivenCertificates() {
    var url = DatabaseUrl.parse("postgres://u@h/d?sslmode=verify-full&sslrootcert=/my%20ca.pem");
    var options = url.connectOptions();

    assertThat(url.jdbcUrl()).endsWith("?sslmode=verify-full&sslrootcert=%2Fmy%20ca.pem");
    assertThat(options.isTrustAll()).isFalse();
    assertThat(options.getHostnameVerificationAlgorithm()).isEqualTo("HTTPS");
    assertThat(((PemTrustOptions) options.getTrustOptions()).getCertPaths())
        .containsExactly("/my ca.pem");
  }

  @Test
  void withNoCertificatesGivenVerifyingUsesTheSystems() {
    var url = DatabaseUrl.parse("postgres://u@h/d?sslmode=verify-full");

    assertThat(url.jdbcUrl()).endsWith("sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory");
    assertThat(url.connectOptions().isTrustAll()).isFalse();
    assertThat(url.connectOptions().getTrustOptions()).isNotNull();
  }
}
