package dev.dibs.cli;

import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import dev.dibs.testing.process.Program;
import dev.dibs.testing.process.Program.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs commands of the packaged program against a server. */
public record Dibs(Client server) {
  /** A command that is still running, with all that it prints going to a file. */
  public record Started(Process process, Path log) implements AutoCloseable {
    String output() throws IOException {
      return Files.readString(log);
    }

    void awaitOutput(String text) {
      eventually().untilAsserted(() -> assertThat(output()).contains(text));
    }

    int awaitExit() throws IOException, InterruptedException {
      assertThat(process.waitFor(90, TimeUnit.SECONDS)).as("exited: %s", output()).isTrue();
      return process.exitValue();
    }

    @Override
    public void close() {
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  public static Dibs onShared() {
    return new Dibs(Shared.a());
  }

  public Program program() {
    return Program.withoutDatabase().env("DIBS_URL", server.url()).env("LC_ALL", "C.UTF-8");
  }

  Run run(String... arguments) {
    return program().run(arguments);
  }

  /** Asserts exit code 0, and returns the standard output. */
  public String ok(String... arguments) {
    return succeeded(run(arguments));
  }

  String okWithInput(String input, String... arguments) {
    return succeeded(program().input(input).run(arguments));
  }

  public Started start(Path folder, String... arguments) throws IOException {
    Path log = Files.createTempFile(folder, "output", ".log");
    ProcessBuilder builder = program().in(folder).builder(arguments);
    return new Started(
        Program.spawn(builder.redirectErrorStream(true).redirectOutput(log.toFile())), log);
  }

  public static String succeeded(Run run) {
    assertThat(run.exitCode()).as("exit code of %s", run).isZero();
    return run.out();
  }
}
