package dev.dibs.cli;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.parse;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.process.Program.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a worker gives its command, and what it makes of the outcome. */
class WorkIT {
  private final Dibs dibs = Dibs.onShared();
  @TempDir Path folder;

  @Test
  void thePayloadGoesToStandardInputAndTheOutputIsTheResult() {
    TestQueue queue = TestQueue.create();
    String payload = "{\"n\":1.10,\"big\":9007199254740993,\"text\":\"$(touch hacked); é\"}";
    String echoed =
        text(
            Shared.a()
                .call(
                    "enqueue",
                    "{\"queue\":\"%s\",\"payload\":%s}".formatted(queue.name(), payload)),
            "id");
    String named = queue.enqueue("payload", "x".repeat(500_000), "key", "a key", "group", "g");
    String script =
        "if [ -z \"$DIBS_JOB_KEY\" ]; then cat; else echo $DIBS_JOB_ID $DIBS_JOB_ATTEMPT"
            + " $DIBS_JOB_QUEUE $DIBS_JOB_KEY $DIBS_JOB_GROUP \"$@\"; fi";

    String out =
        Dibs.succeeded(
            dibs.program()
                .in(folder)
                .run(
                    "work",
                    queue.name(),
                    "--drain",
                    "--json",
                    "--",
                    "sh",
                    "-c",
                    script,
                    "sh",
                    "@in",
                    "-Dmode=live",
                    "-Xmx1g"));

    assertThat(Shared.a().send("get-job", "id", echoed).body()).contains("\"result\":" + payload);
    assertThat(text(queue.job(named), "result"))
        .isEqualTo(named + " 1 " + queue.name() + " a key g @in -Dmode=live -Xmx1g");
    assertThat(out.lines().map(line -> text(parse(line), "outcome")))
        .containsExactly("completed", "completed");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void whateverTheServerAcceptsPassesThrough() {
    TestQueue queue = TestQueue.create();
    String payload = "{\"a\":1,\"a\":2,\"half\":\"\\ud800\",\"n\":-0}";
    String id = text(parse(dibs.ok("enqueue", queue.name(), payload, "--json")), "id");

    dibs.ok("work", queue.name(), "--drain", "--", "cat");

    assertThat(dibs.ok("job", id)).contains("Payload       " + payload, "Result        " + payload);
    assertThat(dibs.ok("jobs", queue.name(), "--json")).contains("\"a\": 1,", "\"a\": 2,");
  }

  @Test
  void aPayloadWithLineBreaksArrivesOnOneLine() {
    TestQueue queue = TestQueue.create();
    String request = "{\"queue\":\"%s\",\"payload\":[1,\r\n2]}".formatted(queue.name());
    String id = text(Shared.a().call("enqueue", request), "id");
    dibs.ok("work", queue.name(), "--drain", "--", "head", "-n", "1");
    assertThat(queue.job(id).path("result")).isEqualTo(parse("[1,2]"));
  }

  @Test
  void eachWayOfEndingIsReported() {
    TestQueue queue = TestQueue.create("backoff", obj("initial", "1h"));
    List<String> ids = queue.fill(8);
    String script =
        """
        case $(cat) in
          0) seq 100000 >&2; echo the cause >&2; exit 3;;
          1) exit 65;;
          2) yes | head -c 3000000;;
          3) for i in $(seq 101); do printf [; done; for i in $(seq 101); do printf ]; done;;
          4) echo;;
          5) printf '\\377\\0';;
          6) yes | head -c 1000000;;
          7) yes | tr -d '\\n' | head -c 1048574;;
        esac
        """;

    dibs.ok(
        "work",
        queue.name(),
        "-c",
        "3",
        "--drain",
        "--no-retry-on",
        "65",
        "--",
        "sh",
        "-c",
        script);

    assertThat(ids)
        .map(queue::state)
        .containsExactly(
            "waiting",
            "failed",
            "failed",
            "completed",
            "completed",
            "failed",
            "failed",
            "completed");
    assertThat(text(queue.job(ids.get(0)), "error"))
        .startsWith("exit code 3\n")
        .endsWith("100000\nthe cause");
    assertThat(text(queue.job(ids.get(2)), "error"))
        .isEqualTo("the result could not be stored: the command's output is over 1 MiB");
    // Its line breaks take two bytes each in a JSON string.
    assertThat(text(queue.job(ids.get(6)), "error")).contains("could not be stored", "over 1 MiB");
    assertThat(text(queue.job(ids.get(7)), "result")).hasSize(1_048_574);
    assertThat(text(queue.job(ids.get(3)), "result")).isEqualTo("[".repeat(101) + "]".repeat(101));
    assertThat(queue.job(ids.get(4)).hasNonNull("result")).isFalse();
    assertThat(text(queue.job(ids.get(5)), "error")).contains("could not be stored", "not UTF-8");
  }

  @Test
  void aCommandThatRunsTooLongFailsEvenIfItThenExits0() {
    TestQueue queue = TestQueue.create("maxAttempts", 1);
    String id = queue.enqueue();
    dibs.ok(
        "work",
        queue.name(),
        "--drain",
        "--timeout",
        "300ms",
        "--kill-after",
        "200ms",
        "--",
        "sh",
        "-c",
        "trap 'exit 0' TERM; sleep 100 & wait");
    assertThat(queue.state(id)).isEqualTo("failed");
    assertThat(text(queue.job(id), "error")).contains("--timeout");
  }

  @Test
  void aCommandThatCannotStartUsesUpNoAttempt() {
    TestQueue queue = TestQueue.create();
    queue.enqueue();
    Run run = dibs.run("work", queue.name(), "--", "./no-such-program");
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("no-such-program");
    assertThat(queue.claimOne().path("attempt").asInt()).isEqualTo(1);
  }

  @Test
  void lostRepliesNeitherLoseAJobNorRunItTwice() throws IOException {
    TestQueue queue = TestQueue.create();
    List<String> ids = queue.fill(3);
    try (LossyProxy proxy = new LossyProxy(Shared.a(), (function, number) -> number % 2 == 1)) {
      Dibs.succeeded(
          proxy
              .dibs()
              .program()
              .in(folder)
              .run("work", queue.name(), "--drain", "--", "sh", "-c", "cat >> runs"));
      assertThat(proxy.callsTo("complete")).isEqualTo(6);
    }
    assertThat(Files.readAllLines(folder.resolve("runs"))).containsExactly("0", "1", "2");
    assertThat(ids).map(queue::state).containsOnly("completed");
  }

  @Test
  void drainWaitsOutARateLimitButNotADelay() {
    TestQueue queue = TestQueue.create("rateLimit", obj("count", 1, "per", "700ms"));
    queue.fill(3);
    String later = queue.enqueue("delay", "1h");
    dibs.ok("work", queue.name(), "--drain", "--", "true");
    assertThat(TestQueue.ids(queue.jobs("state", "waiting"))).containsExactly(later);
  }

  @Test
  void aStepReadsItsWorkflowFromAFile() {
    TestQueue queue = TestQueue.create();
    JsonNode steps =
        arr(obj("name", "one", "queue", queue.name()), obj("name", "two", "queue", queue.name()));
    String id =
        text(
            Shared.a().call("start-workflow", "name", queue.name(), "input", 7, "steps", steps),
            "id");

    dibs.ok(
        "work",
        queue.name(),
        "-c",
        "2",
        "--drain",
        "--",
        "sh",
        "-c",
        "cat \"$DIBS_JOB_WORKFLOW_FILE\"");

    JsonNode workflow = Shared.a().call("get-workflow", "id", id);
    assertThat(text(workflow, "state")).isEqualTo("completed");
    assertThat(workflow.at("/steps/1/result/results/one/input").asInt()).isEqualTo(7);
  }
}
