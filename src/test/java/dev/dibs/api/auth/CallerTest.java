package dev.dibs.api.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smallrye.mutiny.Uni;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CallerTest {
  private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
  private static final String SPAN = "b7ad6b7169203331";
  private static final String REST = "-" + TRACE + "-" + SPAN + "-01";

  @ParameterizedTest
  @ValueSource(strings = {"00" + REST, " 00" + REST + "\t", "cc" + REST, "cc" + REST + "-more"})
  void aValidTraceparentIsKeptInTheVersionThatDibsKnows(String header) {
    assertThat(Caller.TRUSTED.withTraceparent(header).traceparent()).isEqualTo("00" + REST);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "ff" + REST,
        "00" + REST + "-more",
        "cc" + REST + "1",
        "00-" + TRACE + "-" + SPAN,
        "00-" + TRACE + "-0000000000000000-01",
        "00-00000000000000000000000000000000-" + SPAN + "-01",
        "00-" + TRACE + "-B7AD6B7169203331-01",
        "00" + REST + ",00" + REST
      })
  void anInvalidTraceparentIsIgnored(String header) {
    assertThat(Caller.TRUSTED.withTraceparent(header).traceparent()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          secret:read             | ''
          se:cr@et:read+work      | ''
          secret:read+work@team/  | team/
          secret:admin@a@b+c      | a@b+c
          """)
  void aKeysPrefixFollowsItsScopes(String entry, String prefix) {
    assertThat(Grants.ofKeys(entry).values()).map(Caller::prefix).containsExactly(prefix);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          secret:read@            | bad prefix
          secret:@team            | unknown scope
          secret:any              | unknown scope
          secret:read@a,b         | entry 2 must have the form
          secret:read@team:admin  | prefix with a colon
          secret:work+read@a:b    | prefix with a colon
          """)
  void aBadEntryIsRefusedWithoutBeingShown(String setting, String words) {
    assertThatThrownBy(() -> Grants.ofKeys(setting))
        .hasMessageContaining(words)
        .hasMessageNotContaining("secret");
  }

  @Test
  void jobsClaimedAfterTheWayInGaveUpAreTakenBackOnce() {
    AtomicInteger takenBack = new AtomicInteger();
    Undelivered undelivered = Caller.TRUSTED.watchingDelivery().undelivered();

    undelivered.run();
    undelivered.takeBackWith(() -> Uni.createFrom().item(takenBack::incrementAndGet));
    assertThat(takenBack).hasValue(1);
    undelivered.run();
    assertThat(takenBack).hasValue(1);
  }
}
