package shop;

import static org.assertj.core.api.Assertions.assertThat;

import bare.Bare;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Jobs;
import dev.dibs.client.api.Schedules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeployTest {
  private final Site site = new Site();

  @AfterEach
  void stop() {
    site.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"jpa", "jdbc"})
  void aWriteIsMadeOnceThroughARollingDeployAndAKill(String store) throws Exception {
    Map<String, Process> replicas = new HashMap<>();
    for (String name : List.of("old-a-" + store, "old-b-" + store)) {
      replicas.put(name, site.launch(Shop.class, ".*", release(store + ",old", name, 1)));
    }
    String ticks = site.name + "/ticks";
    site.until(() -> site.notes(ticks), notes -> notes.size() >= 3);

    String note = site.name + " slow";
    String id = site.dibs.enqueue(new Enqueue(site.name + "/slow").payload(note)).id();
    String first = site.until(() -> replicaOf(id), replicas::containsKey);
    replicas.get(first).destroy();
    replicas.remove(first).waitFor();
    String second = site.until(() -> replicaOf(id), replicas::containsKey);
    assertThat(site.dibs.getJob(id).attempt()).as("a clean stop uses no attempt").isEqualTo(1);

    site.start(release(store, "new", 2));
    assertThat(schedules()).containsExactly(site.name + "/prices");
    replicas.get(second).destroyForcibly().waitFor();
    site.dibs.reapExecutor(second);

    Jobs.StoredJob job = site.ended(id);
    assertThat(job.result().asText()).isEqualTo("new");
    assertThat(job.attempts())
        .extracting(attempt -> attempt.executor() + " " + attempt.outcome())
        .containsExactly(first + " RELEASED", second + " TIMED_OUT", "new COMPLETED");
    assertThat(site.notes(note)).hasSize(1);
    assertThat(site.notes(ticks)).doesNotHaveDuplicates();

    site.start(release(store + ",old", "old-restarted", 1));
    assertThat(schedules()).containsExactly(site.name + "/prices");
  }

  @Test
  void theStarterNeedsNoDatabaseAndNoActuator() throws Exception {
    String own = "dibs-(client|spring.*)|spring-(core|context|aop|beans|expression|tx|jcl)";
    String boot = "spring-boot(-autoconfigure)?|micrometer-(observation|commons)|commons-logging";
    String jackson = "fasterxml/jackson/.*";
    site.launch(Bare.class, ".*/(classes|(%s|%s|%s)/[^/]*/[^/]*)".formatted(own, boot, jackson));
    String id = site.dibs.enqueue(new Enqueue("sums").payload(List.of(1, 2, 3))).id();
    assertThat(site.ended(id).result().asInt()).isEqualTo(6);
  }

  private static String[] release(String profiles, String replica, int version) {
    return new String[] {
      "spring.profiles.active=" + profiles,
      "dibs.worker.executor=" + replica,
      "dibs.worker.grace=1s",
      "dibs.schedules.version=" + version
    };
  }

  private String replicaOf(String id) {
    var progress = site.dibs.getJob(id).progress();
    return progress == null ? "" : progress.asText();
  }

  private List<String> schedules() {
    List<String> names = new ArrayList<>();
    site.dibs
        .listSchedules(new Schedules.ListSchedules().prefix(site.name))
        .forEach(schedule -> names.add(schedule.name()));
    return names;
  }
}
