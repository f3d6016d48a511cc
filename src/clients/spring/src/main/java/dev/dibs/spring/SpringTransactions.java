package dev.dibs.spring;

import dev.dibs.client.Transactions;
import dev.dibs.client.api.DibsException;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Lets the client's writes join the Spring transaction of their thread. */
final class SpringTransactions implements Transactions {
  @Override
  public @Nullable Connection current() throws SQLException {
    // Synchronization has ended by afterCompletion, where Spring still calls the transaction
    // active.
    boolean isOpen =
        TransactionSynchronizationManager.isActualTransactionActive()
            && TransactionSynchronizationManager.isSynchronizationActive()
            && !OpenTransaction.hasEnded();
    return isOpen ? OpenTransaction.connection() : null;
  }

  @Override
  public RuntimeException failure(String function, Exception cause) {
    String state = cause instanceof SQLException sql ? sql.getSQLState() : null;
    if (cause instanceof DibsException || state != null) {
      OpenTransaction.current().ifPresent(OpenTransaction::statementFailed);
    }
    if (cause instanceof DibsException refusal) {
      return refusal;
    } else if (state != null && (state.startsWith("40") || state.equals("55P03"))) {
      return new ConcurrencyFailureException(function + ": " + cause.getMessage(), cause);
    }
    return new IllegalTransactionStateException(
        function
            + " cannot join the current transaction: "
            + cause.getMessage()
            + ". Call it after the commit, or set dibs.join-transactions=false to send every write"
            + " at once, where it outlives a rollback.",
        cause);
  }
}
