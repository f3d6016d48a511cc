package dev.dibs.db.pool;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.json.Wire;

/**
 * Reads an error of the class DB. {@code dibs.refuse} raises those as "code: detail", but a user's
 * own trigger may raise them too, with any message.
 */
final class Refusals {
  private Refusals() {}

  static Problem toProblem(String state, String message) {
    for (ErrorCode code : ErrorCode.values()) {
      String prefix = Wire.nameOf(code) + ": ";
      if (code != ErrorCode.INTERNAL
          && message.startsWith(prefix)
          && message.length() > prefix.length()) {
        return new Problem(code, message.substring(prefix.length()));
      }
    }
    ErrorCode code =
        switch (state) {
          case "DB400" -> ErrorCode.INVALID_REQUEST;
          case "DB403" -> ErrorCode.FORBIDDEN;
          case "DB404" -> ErrorCode.NOT_FOUND;
          case "DB413" -> ErrorCode.TOO_LARGE;
          default -> ErrorCode.WRONG_STATE;
        };
    return new Problem(code, message.isBlank() ? "the database refused the call" : message);
  }
}
