package dev.dibs.moving;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.process.Program;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs deploy/move/move.sh between two databases. */
record Move(Database from, Database to) {
  private static final int KILLED = 128 + 9;

  /** Asserts that the command succeeds, and returns what it printed. */
  String succeeds(String command) {
    Program.Run run = run(command, "");
    assertThat(run.exitCode()).as("%s", run).isZero();
    return run.out();
  }

  /** Asserts that the command fails, and returns its complaint. */
  String fails(String command) {
    Program.Run run = run(command, "");
    assertThat(run.exitCode()).as("%s", run).isOne();
    return run.err();
  }

  /** kill -9, at the moment when the script announces this step. */
  void isKilledAt(String command, String step) {
    Program.Run run = interrupt(command, step, "kill -KILL $$");
    assertThat(run.exitCode()).as("%s", run).isEqualTo(KILLED);
  }

  /** Has the script's own shell run the action when it announces this step. */
  Program.Run interrupt(String command, String step, String action) {
    return run(
        command,
        "echo() { builtin echo \"$@\"; if [[ $1 == '%s'* ]]; then %s; fi; }"
            .formatted(step, action));
  }

  private Program.Run run(String command, String prelude) {
    Path folder = Program.newFolder("move-");
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    ProcessBuilder builder =
        new ProcessBuilder("bash", "deploy/move/move.sh", command)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    try {
      builder
          .environment()
          .putAll(
              Map.of(
                  "OLD_URL", from.url(),
                  "NEW_URL", to.url(),
                  "PATH", InstalledPostgres.programs() + File.pathSeparator + System.getenv("PATH"),
                  "TMPDIR", folder.toString(),
                  "BASH_ENV", Files.writeString(folder.resolve("prelude"), prelude).toString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Process process = Program.spawn(builder).onExit().orTimeout(90, TimeUnit.SECONDS).join();
    return new Program.Run(process.exitValue(), Program.read(out), Program.read(err));
  }
}
