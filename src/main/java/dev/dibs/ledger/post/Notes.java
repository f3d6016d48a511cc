package dev.dibs.ledger.post;

import dev.dibs.api.Limits;
import dev.dibs.api.Problem;
import dev.dibs.api.json.Check;
import org.jspecify.annotations.Nullable;

/** Checks the reasons in the journal. */
public final class Notes {
  private Notes() {}

  /** A reason and backdate come together or not at all. */
  public static void checkBackdating(@Nullable Boolean backdate, @Nullable String reason) {
    if (Boolean.TRUE.equals(backdate) != (reason != null)) {
      throw Problem.invalid(
          "reason", reason == null ? "is required with backdate" : "needs backdate to be true");
    }
    if (reason != null) {
      checkReason(reason);
    }
  }

  static void checkReason(String reason) {
    if (reason.isBlank() || reason.codePointCount(0, reason.length()) > Limits.NOTE_CHARACTERS) {
      throw Problem.invalid("reason", "must be 1 to 1000 characters long, and not blank");
    }
    Check.note("reason", reason);
  }
}
