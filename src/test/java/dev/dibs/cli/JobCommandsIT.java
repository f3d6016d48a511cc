package dev.dibs.cli;

import static dev.dibs.testing.Trees.parse;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.command.Session;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.process.Program;
import dev.dibs.testing.process.Program.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobCommandsIT {
  private final Dibs dibs = Dibs.onShared();
  private final TestQueue queue = TestQueue.create();

  @Test
  void aJobIsEnqueuedAndShownDigitForDigit() {
    String payload = "{\"n\":1.10,\"big\":1e400,\"name\":\"Zoë\"}";
    String id =
        text(
            parse(
                dibs.ok(
                    "enqueue",
                    queue.name(),
                    payload,
                    "--key",
                    "k",
                    "--priority",
                    "-3",
                    "--delay",
                    "1h",
                    "--json")),
            "id");

    assertThat(queue.claim()).isEmpty();
    assertThat(dibs.ok("job", "--queue", queue.name(), "--key", "k"))
        .contains(payload)
        .containsPattern("Job +" + id)
        .containsPattern("Priority +-3");
    assertThat(dibs.okWithInput("{\"id\": \"" + id + "\"}", "call", "get-job", "-"))
        .contains("\"n\": 1.10,", "\"big\": 1e400,");
  }

  @Test
  void aFileGoesInBatchesThatFitARequest() {
    String small =
        IntStream.range(0, 1200)
            .mapToObj(i -> "{\"id\":" + i + "}\n")
            .collect(Collectors.joining());
    String large =
        IntStream.range(0, 7)
            .mapToObj(i -> "{\"id\":\"x" + i + "\",\"text\":\"" + "é".repeat(450_000) + "\"}\n")
            .collect(Collectors.joining());
    queue.enqueue("key", "5");

    assertThat(
            dibs.okWithInput(
                small + large, "enqueue", queue.name(), "--file", "-", "--key-field", "id"))
        .contains("Enqueued 1,206 jobs; 1 already there.");

    JsonNode listed = parse(dibs.ok("jobs", queue.name(), "--limit", "1100", "--json"));
    assertThat(texts(listed.path("jobs"), "key")).hasSize(1100).startsWith("x6").endsWith("107");
    assertThat(listed.path("more").asBoolean()).isTrue();
  }

  @Test
  void aBatchWithNoKeysIsNotRepeatedWhenItsReplyIsLost() throws IOException {
    try (LossyProxy proxy = new LossyProxy(Shared.a(), (function, number) -> number == 2)) {
      Run run = proxy.dibs().program().input("1\n".repeat(2100)).run("enqueue", queue.name(), "-");
      assertThat(run.exitCode()).isEqualTo(3);
      assertThat(run.err())
          .contains(
              "The first 1000 jobs are enqueued, and the next 1000 may be",
              "--skip 1000",
              "--skip 2000");
    }
    Run rest =
        InProcess.run(
            Shared.a().url(),
            true,
            "1\n".repeat(2100).getBytes(UTF_8),
            "enqueue",
            queue.name(),
            "-",
            "--skip",
            "2000");
    assertThat(rest.err()).contains("Enqueuing [####", "100%  100 of 100");
    assertThat(queue.listed().at("/counts/waiting").asInt()).isEqualTo(2100);
  }

  @Test
  void failedJobsAreListedSafelyAndRetried() {
    List<String> ids = queue.fill(3);
    queue
        .claim("limit", 3)
        .forEach(job -> queue.fail(job, "retry", false, "error", "\u001b[2Jgone\nfor good"));

    assertThat(dibs.ok("jobs", queue.name(), "--state", "failed", "--limit", "2"))
        .hasLineCount(3)
        .contains("\\u001b[2Jgone | for good")
        .doesNotContain("\u001b");
    assertThat(dibs.ok("retry", ids.get(0))).contains("is waiting");
    assertThat(dibs.ok("retry", "--queue", queue.name())).contains("Retried 2 jobs.");
    assertThat(ids).map(queue::state).containsOnly("waiting");

    Run refused = dibs.run("retry", ids.get(0));
    assertThat(refused.exitCode()).isEqualTo(1);
    assertThat(refused.err()).contains("wrong_state");
  }

  @Test
  void completionOffersCommandsAndOptions(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("dibs.bash"), dibs.ok("completion"));
    String script =
        """
        source ./dibs.bash
        offer() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE="$*"; _complete_dibs; echo "${COMPREPLY[@]}"; }
        offer dibs imp
        offer dibs import --dry
        """;
    Process bash =
        Program.spawn(new ProcessBuilder("bash", "-c", script).directory(folder.toFile()));
    assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8).lines())
        .containsExactly("import", "--dry-run");
  }

  @Test
  void helpAndVersionNeedNoServer() {
    assertThat(Dibs.succeeded(Program.withoutDatabase().run("--version")))
        .isEqualTo("dibs " + Session.VERSION + "\n");
    assertThat(Dibs.succeeded(Program.withoutDatabase().run("help", "import")))
        .contains("--date-order");
  }
}
