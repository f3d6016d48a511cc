package dev.dibs.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.dibs.db.config.DatabaseUrl;
import dev.dibs.db.config.DatabaseUrl.Host;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.pgclient.SslMode;
import java.util.List;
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
    boolean binds = text.contains("channel_binding=require");
    assertThat(DatabaseUrl.parse(" " + text + "\r\n"))
        .isEqualTo(
            new DatabaseUrl(
                List.of(new Host(host, port)),
                database,
                user,
                password,
                SslMode.PREFER,
                null,
                binds,
                null,
                List.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgres://u:p@a:1,b:2/d                                | a:1,b:2
          postgres://u:p,q@a,b:2,[::1]/d                          | a:5432,b:2,[::1]:5432
          postgres://u@a,b/d?port=7&target_session_attrs=primary  | a:7,b:7
          postgres://u@/d?host=a,b&port=1,2                       | a:1,b:2
          jdbc:postgresql://a:1,b:2/d?targetServerType=primary    | a:1,b:2
          """)
  void readsSeveralHostsAsLibpqDoes(String text, String hosts) {
    var url = DatabaseUrl.parse(text);

    assertThat(url.hosts()).map(Host::toString).containsExactly(hosts.split(",", -1));
    assertThat(url.jdbcUrl()).contains("//" + hosts + "/d?", "targetServerType=primary");
    assertThat(url.warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "sslmode=require&chanel_binding=require, parameter 2",
    "password=a&hunter2, parameter 2",
    "service=secure, parameter 1",
    "sslrootcert=ca.pem, sslmode=verify-full",
    "sslsni=0, sslsni"
  })
  void whatHasNoEffectIsWarnedOfWithoutQuotingIt(String query, String words) {
    assertThat(DatabaseUrl.parse("postgres://u@h/d?" + query).warnings())
        .singleElement()
        .asString()
        .contains(words)
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "postgres://u@h/d?sslmode=disable, DISABLE",
    "postgres://u@h/d?sslMode=REQUIRE, REQUIRE",
    "postgres://u@h/d?ssl=true, REQUIRE",
    "postgres://u@h/d?ssl=require, REQUIRE",
    "postgres://u@h/d?ssl=verify-full, VERIFY_FULL",
    "postgres://u@h/d?requiressl=1, REQUIRE",
    "postgres://u@h/d?sslnegotiation=direct, REQUIRE",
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
          postgres://u:hunter2@a,,b/d               | host
          postgres://u:hunter2@a,b,c/d?port=1,2     | one for each host
          postgres://u:hunter2@h/d?ssl=hunter2      | use sslmode
          postgres://u:hunter2@h/d?gssencmode=require | GSSAPI
          postgres://u:hunter2@h/d?require_auth=md5 | require_auth
          postgres://u:hunter2@h/d?channel_binding=yes | channel_binding other than
          postgres://u:hunter2@h/d?channelBinding=require&sslmode=disable | needs TLS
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
    assertThat(url.connectOptions(url.hosts().get(0)).getProperties())
        .containsEntry("options", "endpoint=e-1");
  }

  @Test
  void verifyFullChecksTheNameAndTrustsOnlyTheGivenCertificates() {
    var url = DatabaseUrl.parse("postgres://u@h/d?sslmode=verify-full&sslrootcert=/my%20ca.pem");
    var options = url.connectOptions(url.hosts().get(0));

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
    assertThat(url.connectOptions(url.hosts().get(0)).isTrustAll()).isFalse();
    assertThat(url.connectOptions(url.hosts().get(0)).getTrustOptions()).isNotNull();
  }
}
