package dev.dibs.importer.cell;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;

/** Why a row cannot be imported. Whoever catches it knows the row's number. */
public final class BadRow extends Failure {
  private static final long serialVersionUID = 1;

  public BadRow(String reason) {
    super(Exit.BAD_INPUT, reason);
  }

  public static BadRow of(String what, String cell, String fault) {
    return new BadRow("the " + what + " " + quote(cell) + " " + fault);
  }
}
