package dev.dibs.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class FiringPlanTest {
  private static final Instant NOW = Instant.parse("2027-06-01T12:00:00Z");
  private static final int YEAR_SECONDS = 365 * 86_400;

  @Test
  void latestPassesOverMissedOccurrencesButNotOverLateOnes() {
    List<DueSchedule> due = List.of(everySecond(Missed.LATEST, 2, 0));

    assertThat(FiringPlan.of(due, NOW, NOW).steps().get(0).runs()).containsExactly(NOW);
    assertThat(FiringPlan.of(due, NOW, NOW.minusSeconds(5)).steps().get(0).runs())
        .containsExactly(NOW.minusSeconds(1), NOW);
  }

  @Test
  void schedulesThatAreBehindShareOneTickEvenly() {
    List<DueSchedule> due = Collections.nCopies(4, everySecond(Missed.ALL, YEAR_SECONDS, 10));

    FiringPlan plan = FiringPlan.of(due, NOW, NOW);

    assertThat(plan.steps()).hasSize(4).allSatisfy(step -> assertThat(step.runs()).hasSize(250));
    assertThat(plan.more()).isTrue();
  }

  @Test
  void largePayloadsMakeASmallerTick() {
    DueSchedule large = everySecond(Missed.ALL, YEAR_SECONDS, 1 << 20);

    for (int schedules : new int[] {1, 2, 100}) {
      FiringPlan plan = FiringPlan.of(Collections.nCopies(schedules, large), NOW, NOW);

      assertThat(plan.steps().stream().mapToInt(step -> step.runs().size()).sum()).isEqualTo(4);
      assertThat(plan.more()).isTrue();
    }
  }

  @Test
  void thereIsMoreOnlyWhenAScheduleIsLeftOut() {
    DueSchedule one = everySecond(Missed.ALL, 1, 0);
    int most = FiringPlan.MAX_SCHEDULES;

    assertThat(FiringPlan.of(Collections.nCopies(most, one), NOW, NOW).more()).isFalse();
    assertThat(FiringPlan.of(Collections.nCopies(most + 1, one), NOW, NOW).more()).isTrue();
  }

  private static DueSchedule everySecond(Missed missed, int secondsBehind, int payloadBytes) {
    return new DueSchedule(
        "s", 1, "* * * * * *", null, "UTC", missed, NOW.minusSeconds(secondsBehind), payloadBytes);
  }
}
