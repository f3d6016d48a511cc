package dev.dibs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.cli.command.Session;
import dev.dibs.cli.output.Terminal;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program.Run;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Map;

/** Runs a command inside the test, where no process is needed to show what it does. */
public final class InProcess {
  private InProcess() {}

  static Run run(String... arguments) {
    return run(new byte[0], arguments);
  }

  /** The server's address is a port that nothing listens on. */
  public static Run run(byte[] input, String... arguments) {
    return run("http://127.0.0.1:" + Ports.free(), false, input, arguments);
  }

  static Run run(String url, boolean interactive, byte[] input, String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(input),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            interactive);
    int exitCode = Cli.run(arguments, new Session(terminal, Map.of("DIBS_URL", url)), () -> 42);
    return new Run(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }
}
