package dev.dibs.push.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetryAfterTest {
  private static final Instant NOW = Instant.parse("2026-03-02T10:00:00Z");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0                             | PT0S
          120                           | PT2M
          99999999999999999999999       | P7D
          Mon, 02 Mar 2026 10:05:00 GMT | PT5M
          Mon, 02 Mar 2026 09:00:00 GMT | PT0S
          Tue, 02 Mar 2027 10:00:00 GMT | P7D
          """)
  void readsSecondsAndDatesUpToAWeek(String header, Duration wait) {
    assertThat(RetryAfter.parse(header, NOW)).isEqualTo(wait);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-5", "1.5", "soon", "2026-03-02T10:05:00Z"})
  void anUnreadableHeaderLeavesItToTheBackoff(String header) {
    assertThat(RetryAfter.parse(header, NOW)).isNull();
  }

  @Test
  void soDoesAMissingOne() {
    assertThat(RetryAfter.parse(null, NOW)).isNull();
  }
}
