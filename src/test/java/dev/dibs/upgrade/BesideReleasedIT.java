package dev.dibs.upgrade;

import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.db.schema.Schema;
import dev.dibs.testing.Background;
import dev.dibs.testing.Trees;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.ReleasedProgram;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A rolling upgrade: the released program serves while this build migrates, and then beside it. */
class BesideReleasedIT {
  private final Map<String, Integer> roundsDone = new ConcurrentHashMap<>();
  private final List<CompletableFuture<Void>> callers = new ArrayList<>();
  private volatile boolean stopping;

  @Test
  void itAnswersEveryCallAndLosesNothing() throws IOException {
    ReleasedProgram program = ReleasedProgram.require("the released build beside this one");
    try (TestDatabase database = TestDatabase.create();
        Instance released = program.start(database, Map.of("DIBS_GUARD_INTERVAL", "1s"))) {
      assertThat(database.number("select revision from dibs.revision")).isLessThan(Schema.REVISION);
      MixedLoad load = new MixedLoad(released);
      load.kinds().forEach(this::repeat);
      // Its connections must have prepared their statements on the old schema.
      awaitWholeRounds();

      try (Instance current = Instance.start(database)) {
        assertThat(database.number("select revision from dibs.revision"))
            .isEqualTo(Schema.REVISION);
        load.answered.clear();
        awaitWholeRounds();
        assertThat(Trees.parse(Released.text("openapi.json")).get("paths").fieldNames())
            .toIterable()
            .as("the released build has served each of its functions on the new schema")
            .allMatch(path -> load.answered.contains(path.substring(1)));

        load.spreadOver(released, current);
        awaitWholeRounds();
        stopping = true;
        callers.forEach(CompletableFuture::join);

        assertThat(
                database.column(
                    "select id from dibs.job_status where queue = ? and state = 'completed' and attempt = 1",
                    MixedLoad.BUSY_QUEUE))
            .hasSameElementsAs(load.enqueued);
        assertThat(released.log() + current.log()).doesNotContain(" ERROR ", "\tat ");
      }

      // Going back is starting it again.
      try (Instance again = program.start(database, Map.of())) {
        load.spreadOver(again);
        load.kinds().forEach((kind, round) -> round.accept(kind + "-again"));
      }
      NewDatabase.assertSameSchema(database);
    } finally {
      stopping = true;
    }
  }

  private void repeat(String kind, Consumer<String> round) {
    roundsDone.put(kind, 0);
    callers.add(
        Background.run(
            () -> {
              for (int n = 1; !stopping; n++) {
                round.accept(kind + "-" + n);
                roundsDone.put(kind, n);
              }
            }));
  }

  /** Until each caller has ended the round that it is in, and done another. */
  private void awaitWholeRounds() {
    Map<String, Integer> before = Map.copyOf(roundsDone);
    eventually()
        .atMost(Duration.ofMinutes(3))
        .until(
            () -> {
              callers.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
              return before.entrySet().stream()
                  .allMatch(was -> roundsDone.getOrDefault(was.getKey(), 0) >= was.getValue() + 2);
            });
  }
}
