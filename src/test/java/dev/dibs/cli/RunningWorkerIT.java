package dev.dibs.cli;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a worker does when something happens while its command runs. */
class RunningWorkerIT {
  /** Notes its process id, and runs until the file "go" appears or its folder is removed. */
  private static final String UNTIL_GO =
      "echo $$ > pid.tmp.$$; mv pid.tmp.$$ $DIBS_JOB_ID.pid;"
          + " until [ -e go ] || [ ! -e $DIBS_JOB_ID.pid ]; do sleep 0.05; done; echo done";

  private final Dibs dibs = Dibs.onShared();
  @TempDir Path folder;

  @Test
  void itHoldsNoMoreThanItsConcurrencyAndRenewsTheirLeases() throws Exception {
    TestQueue queue = TestQueue.create();
    List<String> ids = queue.fill(5);
    try (var worker = start(dibs, queue, "--concurrency", "2", "--drain")) {
      childOf(ids.get(0));
      childOf(ids.get(1));
      String firstLease = text(queue.job(ids.get(1)), "leaseUntil");
      eventually().until(() -> !text(queue.job(ids.get(1)), "leaseUntil").equals(firstLease));
      assertThat(queue.jobs("state", "running")).hasSize(2);

      Files.createFile(folder.resolve("go"));
      assertThat(worker.awaitExit()).isZero();
    }
    assertThat(queue.jobs("state", "completed")).hasSize(5);
  }

  @Test
  void aCancelStopsTheCommandAndWhatItStartedEvenIfThatIgnoresSigterm() throws Exception {
    TestQueue queue = TestQueue.create();
    String id = queue.enqueue();
    String stubborn = "sh -c \"trap '' TERM; $0\"; echo done";
    try (var worker =
        dibs.start(
            folder,
            "work",
            queue.name(),
            "--drain",
            "--kill-after",
            "200ms",
            "--",
            "sh",
            "-c",
            stubborn,
            UNTIL_GO)) {
      ProcessHandle grandchild = childOf(id);
      assertThat(dibs.ok("cancel", id)).contains("asked to stop");

      assertThat(worker.awaitExit()).isZero();
      eventually().until(() -> hasEnded(grandchild));
    }
    assertThat(queue.state(id)).isEqualTo("cancelled");
  }

  @Test
  void aLostClaimStopsTheCommand() throws Exception {
    TestQueue queue = TestQueue.create("maxAttempts", 1);
    String id = queue.enqueue();
    try (var worker = start(dibs, queue, "--drain")) {
      ProcessHandle child = childOf(id);
      eventually()
          .until(
              () -> {
                Shared.database()
                    .execute(
                        "update dibs.claim set lease_until = now() - interval '1s' where queue = ?",
                        queue.name());
                Shared.a().call("reap");
                return queue.state(id).equals("failed");
              });

      assertThat(worker.awaitExit()).isZero();
      assertThat(worker.output()).contains("attempt 1: lost");
      assertThat(hasEnded(child)).isTrue();
    }
  }

  @Test
  void onSigtermItFinishesWhatItHoldsAndClaimsNoMore() throws Exception {
    TestQueue queue = TestQueue.create();
    List<String> ids = queue.fill(2);
    try (var worker = start(dibs, queue, "--grace", "5m")) {
      childOf(ids.get(0));
      worker.process().destroy();
      worker.awaitOutput("stopping");
      Files.createFile(folder.resolve("go"));
      assertThat(worker.awaitExit()).isZero();
    }
    assertThat(ids).map(queue::state).containsExactly("completed", "waiting");
  }

  /** SIGTERM stands in for SIGINT, which a test that runs in the background ignores. */
  @Test
  void aCommandThatExits0OnASignalToTheWholeGroupHasNotDoneItsJob() throws Exception {
    TestQueue queue = TestQueue.create();
    String id = queue.enqueue();
    String script = "trap 'exit 0' TERM; " + UNTIL_GO;
    try (var worker = dibs.start(folder, "work", queue.name(), "--", "sh", "-c", script)) {
      ProcessHandle child = childOf(id);
      worker
          .process()
          .children()
          .filter(other -> !other.equals(child))
          .forEach(ProcessHandle::destroy);
      worker.process().toHandle().destroy();
      child.destroy();
      assertThat(worker.awaitExit()).isZero();
      assertThat(worker.output()).contains("attempt 1: released");
    }
    assertThat(queue.claimOne().path("attempt").asInt()).isEqualTo(1);
  }

  @Test
  void afterTheGracePeriodItReleasesWhatItHolds() throws Exception {
    TestQueue queue = TestQueue.create();
    String id = queue.enqueue();
    try (var worker = start(dibs, queue, "--grace", "100ms", "--kill-after", "200ms")) {
      ProcessHandle child = childOf(id);
      worker.process().destroy();
      assertThat(worker.awaitExit()).isZero();
      assertThat(hasEnded(child)).isTrue();
    }
    assertThat(texts(queue.job(id).path("attempts"), "outcome")).containsExactly("released");
    assertThat(queue.claimOne().path("attempt").asInt()).isEqualTo(1);
  }

  @Test
  void aWorkflowStepThatWasCutShortIsUndone() throws Exception {
    TestQueue queue = TestQueue.create();
    TestQueue undos = TestQueue.create();
    var steps = arr(queue.request("name", "a", "undo", undos.request()));
    String id =
        text(queue.server().call("start-workflow", "name", queue.name(), "steps", steps), "id");
    try (var worker = start(dibs, queue, "--grace", "100ms", "--kill-after", "200ms")) {
      childOf(text(queue.jobs().get(0), "id"));
      worker.process().destroy();
      assertThat(worker.awaitExit()).isZero();
    }

    queue.server().call("cancel-workflow", "id", id);

    assertThat(undos.claimOne().at("/workflow/outcome").asText()).isEqualTo("unknown");
  }

  @Test
  void drainWaitsForAJobThatACapHoldsBack() throws Exception {
    TestQueue queue = TestQueue.create("concurrency", 1);
    List<String> ids = queue.fill(2);
    var elsewhere = queue.claimOne();
    Files.createFile(folder.resolve("go"));
    try (LossyProxy proxy = new LossyProxy(Shared.a(), (function, number) -> false);
        var worker = start(proxy.dibs(), queue, "--drain")) {
      eventually().until(() -> proxy.callsTo("claim") >= 2);
      queue.complete(elsewhere);
      assertThat(worker.awaitExit()).isZero();
    }
    assertThat(ids).map(queue::state).containsOnly("completed");
  }

  @Test
  void itRidesOutAServerRestart() throws Exception {
    Program server =
        Program.on(Shared.database())
            .env("DIBS_TICK", "off")
            .env("PORT", Integer.toString(Ports.free()));
    TestQueue queue = TestQueue.create();
    List<String> ids = queue.fill(2);
    try (Instance first = server.start();
        var worker = start(new Dibs(first), queue, "--drain")) {
      childOf(ids.get(0));
      first.kill();
      Files.createFile(folder.resolve("go"));
      worker.awaitOutput("will keep trying");
      try (Instance second = server.start()) {
        assertThat(worker.awaitExit()).isZero();
        assertThat(ids)
            .map(id -> second.call("get-job", "id", id))
            .allSatisfy(
                job ->
                    assertThat(texts(job.path("attempts"), "outcome"))
                        .containsExactly("completed"));
      }
    }
  }

  private Dibs.Started start(Dibs on, TestQueue queue, String... options) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("work", queue.name()));
    arguments.addAll(List.of(options));
    arguments.addAll(List.of("--", "sh", "-c", UNTIL_GO));
    return on.start(folder, arguments.toArray(String[]::new));
  }

  private ProcessHandle childOf(String jobId) throws IOException {
    Path file = folder.resolve(jobId + ".pid");
    eventually().until(() -> Files.exists(file));
    return ProcessHandle.of(Long.parseLong(Files.readString(file).strip())).orElseThrow();
  }

  /** In a container with no init, an orphan stays as a zombie, which has no command. */
  private static boolean hasEnded(ProcessHandle process) {
    return !process.isAlive() || process.info().command().isEmpty();
  }
}
