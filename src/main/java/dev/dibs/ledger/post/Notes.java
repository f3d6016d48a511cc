package dev.dibs.ledger.post;

import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import org.jspecify.annotations.Nullable;

/** Checks the free text of the journal: reasons and memos. */
public final class Notes {
  private static final int CHARACTERS = 1000;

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
    if (reason.isBlank() || isTooLong(reason)) {
      throw Problem.invalid("reason", "must be 1 to 1000 characters long, and not blank");
    }
    checkStorable("reason", reason);
  }

  static void checkMemo(@Nullable String memo) {
    if (memo == null) {
      return;
    } else if (isTooLong(memo)) {
      throw Problem.invalid("memo", "must be at most 1000 characters long");
    }
    checkStorable("memo", memo);
  }

  private static boolean isTooLong(String text) {
    return text.codePointCount(0, text.length()) > CHARACTERS;
  }

  private static void checkStorable(String field, String text) {
    if (!Text.storable(text).equals(text)) {
      throw Problem.invalid(field, "must have no NUL character and no lone surrogates");
    }
  }
}
