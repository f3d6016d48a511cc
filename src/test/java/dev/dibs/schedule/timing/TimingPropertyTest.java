package dev.dibs.schedule.timing;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the cron library and the clock-change rules against models that try every minute. */
class TimingPropertyTest {
  private static final long SEED = Long.getLong("seed", 20270328);
  private static final int CASES = Integer.getInteger("cases", 300);
  private static final List<String> ZONES =
      List.of(
          "Europe/Berlin",
          "America/New_York",
          "America/Santiago",
          "America/Havana",
          "Australia/Lord_Howe",
          "Pacific/Chatham",
          "Antarctica/Troll");

  private final Random random = new Random(SEED);

  @Test
  void anExpressionMatchesTheSameTimesAsInUnixCron() {
    for (int i = 0; i < CASES; i++) {
      RandomCron cron = RandomCron.onAnyDays(random);
      LocalDateTime from = LocalDateTime.of(2027, 1, 1, 0, 0).plusMinutes(random.nextInt(2000000));
      List<Instant> expected =
          from.toLocalDate()
              .datesUntil(LocalDate.of(2045, 1, 1))
              .filter(cron::matches)
              .flatMap(day -> Stream.iterate(day.atStartOfDay(), t -> t.plusMinutes(1)).limit(1440))
              .filter(time -> time.isAfter(from) && cron.matches(time))
              .limit(30)
              .map(time -> time.toInstant(ZoneOffset.UTC))
              .toList();

      if (expected.isEmpty()) {
        assertThatThrownBy(() -> timing(cron, ZoneOffset.UTC)).hasMessageContaining("never fires");
        continue;
      }
      Timing timing = timing(cron, ZoneOffset.UTC);
      assertThat(runs(timing, from.toInstant(ZoneOffset.UTC)).limit(expected.size()).toList())
          .as("%s after %s, seed %d", cron.text(), from, SEED)
          .isEqualTo(expected);
      // Each day is asked for afresh, since thirty runs may all fall on the first one.
      for (LocalDate day :
          from.toLocalDate().datesUntil(from.toLocalDate().plusDays(35)).toList()) {
        Instant midnight = day.atStartOfDay().toInstant(ZoneOffset.UTC);
        assertThat(timing.next(midnight.minusSeconds(1)).isBefore(midnight.plus(1, DAYS)))
            .as("%s on %s, seed %d", cron.text(), day, SEED)
            .isEqualTo(cron.matches(day));
      }
    }
  }

  @Test
  void aroundClockChangesRunsStrictlyRiseAndFollowTheRules() {
    for (int i = 0; i < CASES; i++) {
      RandomCron cron = RandomCron.onEveryDay(random);
      ZoneId zone = ZoneId.of(ZONES.get(random.nextInt(ZONES.size())));
      Instant someDay = Instant.parse("2022-01-01T00:00:00Z").plus(random.nextInt(700), DAYS);
      Instant change = zone.getRules().nextTransition(someDay).getInstant();
      Instant from = change.minus(4, HOURS);
      Instant until = change.plus(30, HOURS);
      List<Instant> expected = byWatchingTheClock(cron, zone, from, until);
      Timing timing = timing(cron, zone);
      String label = cron.text() + " in " + zone + " around " + change + ", seed " + SEED;

      assertThat(runs(timing, from).limit(expected.size()).toList())
          .as(label)
          .isSorted()
          .doesNotHaveDuplicates()
          .isEqualTo(expected);
      for (int probe = 0; probe < 10; probe++) {
        Instant now = change.plusMillis(random.nextInt(-7_200_000, 7_200_000));
        List<Instant> past = expected.stream().filter(run -> !run.isAfter(now)).toList();
        assertThat(timing.next(now))
            .as("%s at %s", label, now)
            .isEqualTo(expected.get(past.size()));
        if (!past.isEmpty()) {
          assertThat(timing.latest(past.get(0), now))
              .as("%s at %s", label, now)
              .isEqualTo(past.get(past.size() - 1));
        }
      }
    }
  }

  private static List<Instant> byWatchingTheClock(
      RandomCron cron, ZoneId zone, Instant from, Instant until) {
    boolean everyHour = cron.hour().values().cardinality() == 24;
    List<Instant> runs = new ArrayList<>();
    LocalDateTime reached = LocalDateTime.ofInstant(from, zone);
    for (Instant now = from.plusSeconds(60); now.isBefore(until); now = now.plusSeconds(60)) {
      LocalDateTime shown = LocalDateTime.ofInstant(now, zone);
      boolean passedAMatch = false;
      while (reached.isBefore(shown)) {
        reached = reached.plusMinutes(1);
        passedAMatch |= cron.matches(reached);
      }
      if (everyHour ? cron.matches(shown) : passedAMatch) {
        runs.add(now);
      }
    }
    return runs;
  }

  private static Timing timing(RandomCron cron, ZoneId zone) {
    return Timing.of(cron.text(), null, zone);
  }

  private static Stream<Instant> runs(Timing timing, Instant from) {
    return Stream.iterate(from, timing::next).skip(1);
  }
}
