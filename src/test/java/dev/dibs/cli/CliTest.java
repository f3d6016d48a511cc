package dev.dibs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.cli.command.Session;
import dev.dibs.cli.output.Terminal;
import dev.dibs.client.StubServer;
import dev.dibs.testing.process.Program.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class CliTest {
  private final CommandLine root =
      Cli.commandLine(new Session(Terminal.system(), Map.of()), () -> 0);

  @Test
  void theVersionIsThatOfTheBuild() throws IOException {
    assertThat(Files.readString(Path.of("pom.xml")))
        .containsPattern("<artifactId>dibs</artifactId>\\s*<version>" + Session.VERSION + "<");
  }

  @Test
  void everyCommandHasHelpWithAnExample() {
    for (String name : root.getSubcommands().keySet()) {
      Run help = InProcess.run(name, "--help");
      assertThat(help.exitCode()).as(name).isZero();
      assertThat(help.out())
          .contains("Usage: dibs " + name)
          .containsPattern("(?s)Examples:.*dibs " + name);
      assertThat(InProcess.run("help", name).out()).isEqualTo(help.out());
    }
  }

  @Test
  void theManualNamesEveryCommandAndOption() throws IOException {
    String manual =
        Files.readString(Path.of("docs/reference/cli.md"))
            + Files.readString(Path.of("docs/guides/import.md"));
    root.getSubcommands()
        .forEach(
            (name, command) -> {
              assertThat(manual).contains("`dibs " + name);
              command
                  .getCommandSpec()
                  .options()
                  .forEach(option -> assertThat(manual).contains(option.longestName()));
            });
  }

  /** The native binary would lose the options of a class that is not. */
  @Test
  void allThatPicocliReflectsOnIsRegistered() throws IOException {
    List<Class<?>> reflected = new ArrayList<>(List.of(Session.class));
    for (CommandLine command : root.getSubcommands().values()) {
      reflected.add(command.getCommand().getClass());
      command.getMixins().values().forEach(mixin -> reflected.add(mixin.getClass()));
      command.getCommandSpec().args().stream()
          .map(arg -> arg.type())
          .filter(Class::isEnum)
          .forEach(reflected::add);
    }
    String generated =
        Files.readString(
            Path.of("target/classes/META-INF/native-image/picocli-generated/reflect-config.json"));
    assertThat(reflected)
        .allSatisfy(type -> assertThat(generated).contains('"' + type.getName() + '"'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          queus | Did you mean: dibs queues
          enqueue | QUEUE
          enqueue q hello | PAYLOAD is not JSON
          enqueue q 1 --delay soon | must be a duration
          enqueue q --file no-such.jsonl | there is no file no-such.jsonl
          enqueue q --file - --key k | --key-field
          enqueue q "\uFFFD" | LC_ALL
          work q | COMMAND
          work emails sync -- ./handler | "sync" stands before --
          work --queue a --queue b cat | put -- before
          enqueue q --file - --wait | --wait is for one job
          enqueue q 1 --timeout 1s | --timeout goes with --wait
          cancel | give the ID
          cancel 1 --search x | go with --queue
          update-job 1 | give --payload
          signal 7 | then the STEP
          signal 7 pay 1 --error no | not both
          start-workflow no-such.json | there is no file
          work q --concurrency 0 -- cat | --concurrency
          jobs --limit 0 | --limit
          job | give a job's ID
          retry 1 --queue q | give a job's ID or --queue
          import src | is a folder
          import a.csv --time-zone Mars | is not a zone
          call ../q/metrics | is not a function's name
          queues --url localhost:1 | the server's address
          --json | name a command
          """)
  void aMistakeExits2AndSaysWhatIsWrong(String arguments, String message) {
    Run run = InProcess.run(arguments.split(" "));
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(message).doesNotContain("Exception");
  }

  @Test
  void aPasswordInAMistakenUrlIsNotRepeated() {
    Run run = InProcess.run("queues", "--url", "postgres://me:hunter2@127.0.0.1/app");
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).doesNotContain("hunter2");
  }

  @Test
  void aServerThatIsNotThereExits3() {
    Run run = InProcess.run("queues");
    assertThat(run.exitCode()).isEqualTo(3);
    assertThat(run.err()).contains("cannot reach Dibs at http://127.0.0.1:", "DIBS_URL");
  }

  @Test
  void aDryRunNeedsNoServerButSaysWhatItCouldNotCheck() {
    byte[] file = "date,token,side,qty,price\n2024-01-15,A,sell,1,2\n".getBytes(UTF_8);
    Run run = InProcess.run(file, "import", "-", "--dry-run");
    assertThat(run.exitCode()).isZero();
    assertThat(run.out()).contains("not checked against the ledger", "Would post 1 trade.");
    assertThat(InProcess.run(file, "import", "-").exitCode()).isEqualTo(3);
  }

  @Test
  void optionsThatANativeImageTookFromAWorkersCommandArePutBack() {
    List<String> given = List.of("work", "q", "--", "java", "", "App");
    List<String> typed =
        List.of("dibs", "-Xmx64m", "work", "q", "--", "java", "-Da=b", "", "-Xss1m", "App");
    assertThat(OriginalArguments.restore(given, typed))
        .containsExactly("work", "q", "--", "java", "-Da=b", "", "-Xss1m", "App");
    assertThat(OriginalArguments.restore(given, List.of("launcher", "--", "other")))
        .containsExactlyElementsOf(given);
    assertThat(OriginalArguments.restore(given, List.of())).containsExactlyElementsOf(given);
  }

  @Test
  void aTickInWhichADutyFailedExits1() throws IOException {
    String reply = "{\"reaped\":2,\"errors\":[\"prune: it timed out\"]}";
    try (var server = new StubServer((call, number) -> new StubServer.Answer(200, reply))) {
      Run run = InProcess.run("tick", "--url", server.url());
      assertThat(run.exitCode()).isEqualTo(1);
      assertThat(run.out()).contains("Reaped 2");
      assertThat(run.err()).contains("prune: it timed out");
    }
  }

  @Test
  void migrateExitsAsTheMigrationDoes() {
    assertThat(InProcess.run("migrate").exitCode()).isEqualTo(42);
  }
}
