package dev.dibs.trigger.lambda;

import dev.dibs.api.Problem;
import dev.dibs.api.json.Wire;

/** Fails an invocation. Lambda shows its message to the caller, so it has no stack trace. */
final class InvocationFailed extends RuntimeException {
  private static final long serialVersionUID = 1;

  InvocationFailed(Problem problem) {
    super(describe(problem), null, false, false);
  }

  static String describe(Problem problem) {
    return problem.status() + " " + Wire.nameOf(problem.code()) + ": " + problem.detail();
  }
}
