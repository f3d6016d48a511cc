package dev.dibs.schedule;

import static dev.dibs.schedule.ScheduleFixture.PERIOD;
import static dev.dibs.schedule.ScheduleFixture.request;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SetSchedulesIT {
  private final Client dibs = Shared.a();
  private final ScheduleFixture schedules = new ScheduleFixture(dibs, Shared.database());
  private final String app = Shared.name("declared");
  private final String prefix = app + "%/";

  @AfterEach
  void deleteSchedules() {
    Shared.database().execute("delete from dibs.schedule where name like 'declared-%'");
  }

  @Test
  void itDeletesThePrefixsOthersAndNothingElse() {
    schedules.set(app + "%");
    schedules.set(app + "x/a");
    dibs.call("set-schedules", declare("a", "b", "\uDBFF\uDFFFz"));

    assertThat(dibs.call("set-schedules", declare("c", "a")))
        .isEqualTo(
            obj(
                "set",
                arr(prefix + "a", prefix + "c"),
                "deleted",
                arr(prefix + "b", prefix + "\uDBFF\uDFFFz")));
    assertThat(names(prefix)).containsExactly(prefix + "a", prefix + "c");
    assertThat(names(app)).hasSize(4);
  }

  @Test
  void itStoresWhatSetScheduleDoesAndLeavesAnUnchangedScheduleAsItIs() {
    ObjectNode job =
        obj("queue", app, "payload", "\u0000\"", "priority", 3, "maxAttempts", 2, "group", "g");
    ObjectNode full =
        request(prefix + "a", "cron", "0  9 * * *", "timeZone", "asia/tokyo", "job", job)
            .put("missed", "all")
            .put("overlap", "skip");
    dibs.call("set-schedule", full);
    dibs.call("pause-schedule", "name", prefix + "a");
    schedules.set(prefix + "b");
    schedules.neglect(prefix + "b", PERIOD);
    String rows = "select s::text from dibs.schedule s where starts_with(name, ?) order by name";
    List<String> before = Shared.database().column(rows, prefix);

    dibs.call("set-schedules", "prefix", prefix, "schedules", arr(full, request(prefix + "b")));

    assertThat(Shared.database().column(rows, prefix)).hasSize(2).isEqualTo(before);
  }

  @Test
  void anOlderVersionChangesNothingEvenOnceAllSchedulesAreGone() {
    dibs.call("set-schedules", declare().put("version", 5_000_000_000L));
    assertThat(dibs.call("set-schedules", declare("old").put("version", 4)))
        .isEqualTo(obj("set", arr(), "deleted", arr()));
    assertThat(names(prefix)).isEmpty();

    dibs.call("set-schedules", declare("same").put("version", 5_000_000_000L));
    assertThat(names(prefix)).containsExactly(prefix + "same");
    dibs.call("set-schedules", declare("none"));
    dibs.call("set-schedules", declare("old").put("version", 4));
    assertThat(names(prefix)).containsExactly(prefix + "none");
  }

  @Test
  void racingReplicasLeaveOneWholeSetAndTheNewestVersionWins() {
    for (int round = 0; round < 20; round++) {
      int first = round * 4;
      Race.run(4, i -> replica(i).call("set-schedules", declare(i + "a", i + "b", "shared")));
      assertThat(names(prefix)).hasSize(3);

      Race.run(
          4, i -> replica(i).call("set-schedules", declare("v" + i).put("version", first + i)));
      assertThat(names(prefix)).containsExactly(prefix + "v3");
    }
  }

  @Test
  void aBadSetIsRefusedWhole() {
    dibs.call("set-schedules", declare("kept"));

    dibs.send("set-schedules", declare().put("prefix", "")).assertInvalid("prefix");
    dibs.send("set-schedules", declare("a", "a")).assertInvalid("schedules[1].name", "earlier");
    dibs.send("set-schedules", "prefix", prefix, "schedules", arr(request(app)))
        .assertInvalid("schedules[0].name", "prefix");
    JsonNode never = request(prefix + "b", "cron", "0 0 30 2 *");
    dibs.send("set-schedules", "prefix", prefix, "schedules", arr(request(prefix + "a"), never))
        .assertInvalid("schedules[1].cron");
    assertThat(names(prefix)).containsExactly(prefix + "kept");
  }

  private static Client replica(int index) {
    return index % 2 == 0 ? Shared.a() : Shared.b();
  }

  private ObjectNode declare(String... names) {
    return obj(
        "prefix",
        prefix,
        "schedules",
        arr(Stream.of(names).map(n -> request(prefix + n)).toArray()));
  }

  private List<String> names(String start) {
    return texts(dibs.call("list-schedules", "prefix", start).get("schedules"), "name");
  }
}
