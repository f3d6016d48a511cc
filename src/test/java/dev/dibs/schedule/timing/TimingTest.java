package dev.dibs.schedule.timing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.api.Problem;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimingTest {
  /** Instants are in UTC. Berlin's clocks change at 01:00 UTC, Lord Howe's by half an hour. */
  @ParameterizedTest(name = "{0} in {1} after {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 2 * * *      | Europe/Berlin       | 2027-03-27T00:00 | 03-27T01:30 03-28T01:00 03-29T00:30
          30 2 * * *      | Europe/Berlin       | 2027-10-30T00:00 | 10-30T00:30 10-31T00:30 11-01T01:30
          30 2 * * *      | Europe/Berlin       | 2027-10-31T01:10 | 11-01T01:30
          0,30 2,3 * * *  | Europe/Berlin       | 2027-03-28T00:00 | 03-28T01:00 03-28T01:30 03-29T00:00
          0,30 2 * * *    | Europe/Berlin       | 2027-10-30T23:00 | 10-31T00:00 10-31T00:30 11-01T01:00
          30 * * * *      | Europe/Berlin       | 2027-03-27T23:00 | 03-27T23:30 03-28T00:30 03-28T01:30
          30 0-23 * * *   | Europe/Berlin       | 2027-10-31T00:00 | 10-31T00:30 10-31T01:30 10-31T02:30
          @HOURLY         | Europe/Berlin       | 2027-10-30T23:00 | 10-31T00:00 10-31T01:00 10-31T02:00
          */15 * * * *    | Europe/Berlin       | 2027-03-28T00:30 | 03-28T00:45 03-28T01:00 03-28T01:15
          */15 * * * *    | Europe/Berlin       | 2027-10-31T00:30 | 10-31T00:45 10-31T01:00 10-31T01:15
          15 2 * * *      | Australia/Lord_Howe | 2027-10-01T00:00 | 10-01T15:45 10-02T15:30 10-03T15:15
          45 1 * * *      | Australia/Lord_Howe | 2027-04-02T00:00 | 04-02T14:45 04-03T14:45 04-04T15:15
          */15 * * * *    | Australia/Lord_Howe | 2027-04-03T14:30 | 04-03T14:45 04-03T15:00 04-03T15:15
          0 9 * * *       | asia/kathmandu      | 2027-01-01T00:00 | 01-01T03:15 01-02T03:15
          @daily          | America/Santiago    | 2024-09-07T00:00 | 09-07T04:00 09-08T04:00 09-09T03:00
          0 0 31 * *      | UTC                 | 2027-01-01T00:00 | 01-31T00:00 03-31T00:00 05-31T00:00
          0 0 L * ?       | UTC                 | 2028-01-01T00:00 | 01-31T00:00 02-29T00:00 03-31T00:00
          0 0 * * 0       | UTC                 | 2027-01-01T00:00 | 01-03T00:00 01-10T00:00
          0 0 * * 7       | UTC                 | 2027-01-01T00:00 | 01-03T00:00 01-10T00:00
          @weekly         | UTC                 | 2027-01-01T00:00 | 01-03T00:00 01-10T00:00
          0 0 * * sun-Mon | UTC                 | 2027-01-01T00:00 | 01-03T00:00 01-04T00:00 01-10T00:00
          0 0 * * SAT-sun | UTC                 | 2027-01-01T00:00 | 01-02T00:00 01-03T00:00 01-09T00:00
          0 0 1 mAr,Jul * | UTC                 | 2027-01-01T00:00 | 03-01T00:00 07-01T00:00
          0 0 13 * fri    | UTC                 | 2027-01-01T00:00 | 01-08T00:00 01-13T00:00 01-15T00:00
          0 0 * * fri#2   | UTC                 | 2027-01-01T00:00 | 01-08T00:00 02-12T00:00
          0 0 * * 7L      | UTC                 | 2027-01-01T00:00 | 01-31T00:00 02-28T00:00
          0 0 15,L * *    | UTC                 | 2027-01-01T00:00 | 01-15T00:00 01-31T00:00 02-15T00:00 02-28T00:00
          0 0 L,30 2 *    | UTC                 | 2027-01-01T00:00 | 02-28T00:00
          0 0 L,15 * fri  | UTC                 | 2027-02-12T00:00 | 02-15T00:00 02-19T00:00 02-26T00:00 02-28T00:00
          0 9 LW * ?      | UTC                 | 2027-01-01T00:00 | 01-29T09:00 02-26T09:00 03-31T09:00 04-30T09:00
          0 9,10 lw 7 *   | Europe/Berlin       | 2027-01-01T00:00 | 07-30T07:00 07-30T08:00
          0 0 1,LW * mon  | UTC                 | 2027-04-20T00:00 | 04-26T00:00 04-30T00:00 05-01T00:00 05-03T00:00
          0 0 */2 * mon   | UTC                 | 2027-01-01T00:00 | 01-03T00:00 01-04T00:00 01-05T00:00 01-07T00:00
          0 0 10 * */2    | UTC                 | 2027-02-08T00:00 | 02-09T00:00 02-10T00:00 02-11T00:00 02-13T00:00
          @monthly        | UTC                 | 2027-01-01T00:00 | 02-01T00:00 03-01T00:00
          """)
  void runsFallWhereTheRulesSay(String cron, String zone, String from, String expected) {
    List<Instant> wanted =
        Stream.of(expected.split(" ", -1))
            .map(time -> Instant.parse(from.substring(0, 5) + time + ":00Z"))
            .toList();

    assertThat(runs(cron(cron, zone), from + ":00Z", wanted.size())).isEqualTo(wanted);
  }

  @Test
  void theTwentyNinthOfFebruarySkipsTheYear2100() {
    assertThat(runs(cron("0 0 29 2 *", "UTC"), "2095-01-01T00:00:00Z", 2))
        .containsExactly(
            Instant.parse("2096-02-29T00:00:00Z"), Instant.parse("2104-02-29T00:00:00Z"));
  }

  @Test
  void aSixthFieldIsSecondsAndFractionsOfTheStartDoNotCarryOver() {
    assertThat(runs(cron(" */20  * * * * * ", "UTC"), "2027-01-01T00:00:20.5Z", 2))
        .containsExactly(
            Instant.parse("2027-01-01T00:00:40Z"), Instant.parse("2027-01-01T00:01:00Z"));
  }

  @Test
  void everyCountsFromTheUnixEpoch() {
    Timing weekly = Timing.of(null, Duration.ofDays(7), ZoneOffset.ofHours(5));

    assertThat(runs(weekly, "1969-12-20T00:00:00Z", 3))
        .containsExactly(
            Instant.parse("1969-12-25T00:00:00Z"),
            Instant.EPOCH,
            Instant.parse("1970-01-08T00:00:00Z"));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          60 * * * * *    | second field: "60"
          61 * * * *      | minute field: "61"
          */0 * * * *     | step from 1 to 59
          */90 * * * *    | step from 1 to 59
          1,,2 * * * *    | minute field: "1,,2"
          -1 * * * *      | minute field: "-1"
          * 24 * * *      | hour field: "24"
          * 22-2 * * *    | runs backwards
          * * 0 * *       | day-of-month field: "0"
          * * 15W * *     | like 14-16
          * * L-3 * *     | write L, or the days
          * * * * L       | like FRIL
          * * * * 1#1,5L  | a schedule of its own
          H * * * *       | choose a number
          0~30 * * * *    | choose a number
          TZ=Europe/Berlin 0 9 * * *  | write cron "0 9 * * *" and timeZone "Europe/Berlin"
          CRON_TZ=UTC @daily          | write cron "@daily" and timeZone "UTC"
          0 0 9 * * ? 2027 | none for the year; write "0 0 9 * * ?"
          0 9 * * ? *     | if the last is a year, leave it out
          0 9 ? * MON *   | if the last is a year, leave it out
          0 9 1 1 * 2027  | if the last is a year, leave it out
          * * * mon *     | month field: "mon"
          * * * * 8       | day-of-week field: "8"
          * * * * 1#6     | day-of-week field: "1#6"
          * * * *         | has 4
          * * * * * * *   | has 7
          ' '             | has 0
          @reboot         | "@reboot" is none of
          0 0 30 2 *      | never fires
          0 0 31 apr,6 *  | never fires
          """)
  void aBadExpressionIsRefusedByItsPart(String cron, String words) {
    assertThatThrownBy(() -> cron(cron, "UTC"))
        .isInstanceOf(Problem.class)
        .hasMessageContaining(words);
  }

  private static Timing cron(String expression, String zone) {
    return Timing.of(expression, null, Timing.zone(zone));
  }

  private static List<Instant> runs(Timing timing, String from, int count) {
    return Stream.iterate(Instant.parse(from), timing::next).skip(1).limit(count).toList();
  }
}
