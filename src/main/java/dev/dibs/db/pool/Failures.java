package dev.dibs.db.pool;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.json.Values;
import io.vertx.core.VertxException;
import io.vertx.core.impl.NoStackTraceThrowable;
import io.vertx.pgclient.PgException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** What a failure in or on the way to the database means for the caller. */
public final class Failures {
  private static final Logger LOG = Logger.getLogger(Failures.class);

  private Failures() {}

  /** The SQLSTATE, or the empty string if the failure is not the server's. */
  public static String state(Throwable failure) {
    PgException reported = reported(failure);
    return reported == null ? "" : reported.getSqlState();
  }

  /** The transaction lost a wait for a lock and wrote nothing, so it can run again. */
  public static boolean isLockConflict(Throwable failure) {
    return Set.of("55P03", "40P01", "40001").contains(state(failure));
  }

  public static boolean endsConnection(Throwable failure) {
    PgException reported = reported(failure);
    if (reported != null) {
      String state = reported.getSqlState();
      // 25006: a failover has left this server read-only, and a new connection may find the
      // primary.
      return state.startsWith("08")
          || state.startsWith("57P")
          || state.equals("25P03")
          || state.equals("25006");
    }
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof IOException
          || cause instanceof VertxException
          || cause instanceof NoStackTraceThrowable
          || cause instanceof TimeoutException
          || cause instanceof io.smallrye.mutiny.TimeoutException) {
        return true;
      }
    }
    return false;
  }

  public static Problem toProblem(Throwable failure) {
    PgException reported = reported(failure);
    String state = state(failure);
    if (reported != null && state.startsWith("DB")) {
      String[] codeAndDetail = reported.getErrorMessage().split(": ", 2);
      return new Problem(Values.constant(ErrorCode.class, codeAndDetail[0]), codeAndDetail[1]);
    } else if (isLockConflict(failure)) {
      return new Problem(
          ErrorCode.TIMEOUT,
          "another transaction held a lock past DIBS_LOCK_TIMEOUT; nothing was written");
    } else if (state.equals("57014")) {
      return new Problem(
          ErrorCode.TIMEOUT, "the statement ran past DIBS_STATEMENT_TIMEOUT; nothing was written");
    } else if (state.equals("22021") || state.equals("22P05")) {
      return Problem.invalid("the request", "has a character that the database cannot store");
    } else if (state.equals("53300")) {
      return new Problem(
          ErrorCode.OVERLOADED, "the database has no connection to spare; nothing was written");
    } else if (endsConnection(failure) || state.matches("(28|3D|53|55|58).*")) {
      LOG.debugf("The database is out of reach: %s", failure.toString());
      if (state.matches("(28|3D|53|58).*")) {
        LOG.warnf("The database refused a call: %s", failure.getMessage());
      }
      return unavailable("the database is out of reach");
    }
    return Problem.from(failure);
  }

  public static Problem unavailable(String cause) {
    return new Problem(
        ErrorCode.UNAVAILABLE, cause + "; repeat the call with the same key or receipt");
  }

  private static @Nullable PgException reported(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof PgException reported) {
        return reported;
      } else if (cause instanceof SQLException copy && copy.getSQLState() != null) {
        // Hibernate keeps only the state and the text, "ERROR: message (state)", of the original.
        String message = String.valueOf(copy.getMessage()).replaceAll("^\\w+: | \\(\\w{5}\\)$", "");
        return new PgException(message, "ERROR", copy.getSQLState(), null);
      }
    }
    return null;
  }
}
