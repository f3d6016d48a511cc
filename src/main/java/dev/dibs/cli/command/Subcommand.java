package dev.dibs.cli.command;

import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import java.io.IOException;
import java.util.concurrent.Callable;

/** A command that succeeds unless it throws a {@link Failure}. */
public interface Subcommand extends Callable<Integer> {
  void run() throws IOException;

  @Override
  default Integer call() throws IOException {
    run();
    return Exit.OK.code();
  }
}
