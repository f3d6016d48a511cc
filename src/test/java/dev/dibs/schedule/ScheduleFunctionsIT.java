package dev.dibs.schedule;

import static dev.dibs.schedule.ScheduleFixture.request;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.parse;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.DocsPage;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleFunctionsIT {
  private final Client dibs = Shared.a();
  private final ScheduleFixture schedules = new ScheduleFixture(dibs, Shared.database());
  private final String name = Shared.name("defined");

  @AfterEach
  void deleteSchedules() {
    Shared.database()
        .execute("delete from dibs.schedule where name like 'defined-%' or name = 'sync-prices'");
  }

  @Test
  void aScheduleComesBackWithItsDefaultsUntilItIsDeleted() {
    ObjectNode set = (ObjectNode) schedules.set(name, "cron", "0 9 * * Mon");

    assertThat(dibs.call("get-schedule", "name", name)).isEqualTo(set);
    assertThat(list(dibs.call("list-schedules").get("schedules"))).contains(set);
    assertThat(set.deepCopy().<JsonNode>without("nextRunAt"))
        .isEqualTo(
            json(
                """
                {name: '%1$s', cron: '0 9 * * Mon', every: null, timeZone: 'UTC', missed: 'latest',
                 overlap: 'allow', paused: false, lastRunAt: null, lastJobId: null, skipped: 0, error: null,
                 job: {queue: '%1$s', payload: null, priority: 0, maxAttempts: null, group: null}}
                """
                    .formatted(name)));
    assertThat(dibs.call("delete-schedule", "name", name)).isEqualTo(obj("deleted", true));
    assertThat(dibs.call("delete-schedule", "name", name)).isEqualTo(obj("deleted", false));
    for (String function : List.of("get-schedule", "pause-schedule", "resume-schedule")) {
      dibs.send(function, "name", name).assertProblem(404, "not_found", name);
    }
  }

  /** In the native binary too, which has to carry the zones' rules. */
  @ParameterizedTest(name = "{0} in {1} after {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 2 * * * | Europe/Berlin       | 2027-03-27T12:00:00Z | 2027-03-28T01:00:00Z | 2027-03-29T00:30:00Z
          30 2 * * * | Europe/Berlin       | 2027-10-30T12:00:00Z | 2027-10-31T00:30:00Z | 2027-11-01T01:30:00Z
          @hourly    | Europe/Berlin       | 2027-10-31T00:00:00Z | 2027-10-31T01:00:00Z | 2027-10-31T02:00:00Z
          15 2 * * * | Australia/Lord_Howe | 2027-10-02T00:00:00Z | 2027-10-02T15:30:00Z | 2027-10-03T15:15:00Z
          0 9 L * *  | asia/kathmandu      | 2028-01-01T00:00:00Z | 2028-01-31T03:15:00Z | 2028-02-29T03:15:00Z
          0 9 * * 5L | +05:30              | 2027-01-01T00:00:00Z | 2027-01-29T03:30:00Z | 2027-02-26T03:30:00Z
          """)
  void aPreviewFollowsTheTimeZone(String cron, String zone, String from, String one, String two) {
    JsonNode preview =
        dibs.call("preview-schedule", "cron", cron, "timeZone", zone, "from", from, "count", 2);

    assertThat(preview).isEqualTo(obj("runs", List.of(one, two)));
  }

  @Test
  void aPreviewGivesFiveRunsFromTheDatabasesTime() {
    Instant before = schedules.now();

    List<JsonNode> runs = list(dibs.call("preview-schedule", "every", "10m").get("runs"));

    assertThat(runs).hasSize(5);
    assertThat(Instant.parse(runs.get(0).asText()))
        .isBetween(before, schedules.now().plus(Duration.ofMinutes(10)));
  }

  @Test
  void aPreviewEndsWithTheYear9999() {
    JsonNode preview =
        dibs.call("preview-schedule", "cron", "@yearly", "from", "9998-06-01T00:00:00Z");

    assertThat(preview).isEqualTo(json("{runs: ['9999-01-01T00:00:00Z']}"));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {cron: '0 25 * * *'}                           | hour field: "25"
          {cron: '0 0 30 2 *'}                           | never fires
          {cron: '* * * * \\u0000'}                      | day-of-week
          {cron: '@daily', timeZone: 'Europe/Berlim'}    | Europe/Berlim
          {cron: '@daily', every: '1h'}                  | together with cron
          {cron: null}                                   | or every is required
          {every: '99ms'}                                | every
          {every: '3651d'}                               | every
          {missed: 'some'}                               | missed
          {name: ''}                                     | name
          {job: {}}                                      | job.queue
          {job: {queue: 'q', maxAttempts: 0}}            | job.maxAttempts
          {job: {queue: 'q', group: ''}}                 | job.group
          {job: {queue: 'q', delay: '1s'}}               | delay
          """)
  void badInputIsRefusedByItsPartAndStoresNothing(String fields, String words) {
    ObjectNode request = request(name);
    if (fields.contains("cron")) {
      request.remove("every");
    }
    request.setAll((ObjectNode) json(fields));

    dibs.send("set-schedule", request).assertInvalid(words);
    dibs.send("get-schedule", "name", name).assertProblem(404, "not_found");
  }

  @Test
  void aPreviewIsBounded() {
    dibs.send("preview-schedule", "every", "1s", "count", 1001).assertInvalid("count");
    dibs.send("preview-schedule", "cron", "0,".repeat(600) + "0 * * * *").assertInvalid("cron");
  }

  @Test
  void pagesHoldEachScheduleOnceAndStayUnderTheReplyLimit() {
    List<String> names = IntStream.range(0, 6).mapToObj(i -> name + "/é'" + i).toList();
    for (String one : names) {
      schedules.set(one, "job", obj("queue", name, "payload", "x".repeat(1_000_000)));
    }

    for (int limit : new int[] {2, 1000}) {
      List<String> listed = new ArrayList<>();
      ObjectNode request = obj("limit", limit);
      do {
        Reply page = dibs.send("list-schedules", request);
        JsonNode reply = page.ok();
        assertThat(page.body().getBytes(UTF_8).length).isLessThan(5 << 20);
        assertThat(reply.get("schedules").size()).isBetween(1, limit);
        listed.addAll(texts(reply.get("schedules"), "name"));
        request.set("cursor", reply.get("cursor"));
      } while (!request.get("cursor").isNull());
      assertThat(listed).containsSubsequence(names).doesNotHaveDuplicates();
    }
  }

  @Test
  void theRecipeRunsOnceAMinuteInBothForms() {
    List<String> replies = DocsPage.read("docs/guides/schedules.md").run();

    JsonNode schedule =
        replies.stream().filter(r -> r.contains("nextRunAt")).map(r -> parse(r)).toList().get(0);
    assertThat(instant(schedule, "nextRunAt").getEpochSecond() % 60).isZero();
    schedules.neglect("sync-prices", Duration.ofMinutes(1));
    Race.run(
        10,
        i -> {
          Shared.instance(i).call("tick");
          Shared.instance(i).call("enqueue", "queue", "rates", "key", "sync", "oncePer", "1m");
        });
    assertThat(schedules.runs("prices")).isNotEmpty().doesNotHaveDuplicates();
    assertThat(schedules.runs("rates")).isNotEmpty().doesNotHaveDuplicates();
  }
}
