package dev.dibs.client;

import dev.dibs.client.api.DibsException;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** How a client finds the transactions that a framework manages. */
@FunctionalInterface
public interface Transactions {
  /**
   * A connection in the calling thread's transaction, or null if it has none. The client closes the
   * connection, and that must leave the transaction open.
   */
  @Nullable Connection current() throws SQLException;

  /** What to throw for a write that Dibs refused, or that could not join the transaction. */
  default RuntimeException failure(String function, Exception cause) {
    return cause instanceof DibsException refusal
        ? refusal
        : new IllegalStateException(
            function + " cannot join the open transaction: " + cause.getMessage(), cause);
  }
}
