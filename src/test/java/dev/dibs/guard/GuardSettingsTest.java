package dev.dibs.guard;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.guard.GuardSettings.Reach;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuardSettingsTest {
  private final GuardSettings defaults = GuardSettings.read(name -> Optional.empty());

  @Test
  void theDefaultsAreTheDocumentedOnes() {
    assertThat(defaults)
        .isEqualTo(
            new GuardSettings(
                Reach.OWN,
                ofSeconds(5),
                ofSeconds(5),
                ofSeconds(30),
                ofSeconds(5),
                100_000,
                20,
                1_000_000,
                80,
                ofSeconds(30)));
  }

  @Test
  void aPoolIsCrowdedOnlyAboveItsThreshold() {
    assertThat(defaults.isCrowded(8, 10)).isFalse();
    assertThat(defaults.isCrowded(81, 100)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "terminate, all, DIBS_GUARD_TERMINATE",
    "interval, 0s, DIBS_GUARD_INTERVAL",
    "lock-wait, soon, DIBS_GUARD_LOCK_WAIT",
    "dead-tuples, -1, DIBS_GUARD_DEAD_TUPLES",
    "pool-percent, 101, DIBS_GUARD_POOL_PERCENT",
    "replication-lag, 2h, DIBS_GUARD_REPLICATION_LAG"
  })
  void aBadSettingIsRefusedByItsName(String setting, String value, String variable) {
    assertThatThrownBy(
            () ->
                GuardSettings.read(
                    name -> Optional.of(value).filter(v -> name.equals("dibs.guard-" + setting))))
        .hasMessageContaining(variable + " must");
  }
}
