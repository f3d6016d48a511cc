package dev.dibs.spring;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import javax.sql.DataSource;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A Spring transaction, from its start until its callbacks have run. */
final class OpenTransaction implements TransactionSynchronization {
  /** What held the connections of this thread's ended transactions. */
  private static final ThreadLocal<Set<Object>> ENDED =
      ThreadLocal.withInitial(() -> Collections.newSetFromMap(new WeakHashMap<>()));

  private final TransactionManager manager;
  private boolean committed;
  private boolean mayBeAborted;

  OpenTransaction(TransactionManager manager) {
    this.manager = manager;
  }

  /** The innermost one of this thread, if its manager is a bean. */
  static Optional<OpenTransaction> current() {
    if (!TransactionSynchronizationManager.isSynchronizationActive()) {
      return Optional.empty();
    }
    return TransactionSynchronizationManager.getSynchronizations().stream()
        .filter(OpenTransaction.class::isInstance)
        .map(OpenTransaction.class::cast)
        .findFirst();
  }

  /** The transaction's own connection. Closing it leaves the transaction open. */
  static Connection connection() throws SQLException {
    OpenTransaction transaction =
        current().orElseThrow(() -> new SQLException("its transaction manager is not a bean"));
    String manager = transaction.manager.getClass().getSimpleName();
    return Jdbc.connectionOf(
        transaction
            .source()
            .orElseThrow(() -> new SQLException(manager + " has no JDBC connection")));
  }

  /**
   * Whether the thread's transaction has committed or rolled back. A transactional method that is
   * called from {@code afterCompletion}, as event listeners are, takes part in that ended
   * transaction, with none of its synchronizations left to say so.
   */
  static boolean hasEnded() {
    return current()
        .map(transaction -> transaction.committed)
        .orElseGet(
            () ->
                TransactionSynchronizationManager.getResourceMap().values().stream()
                    .anyMatch(ENDED.get()::contains));
  }

  private Optional<DataSource> source() {
    // The managers for JDBC, JPA and Hibernate have this property, but share no type that has it.
    BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(manager);
    return properties.isReadableProperty("dataSource")
            && properties.getPropertyValue("dataSource") instanceof DataSource source
            && TransactionSynchronizationManager.hasResource(source)
        ? Optional.of(source)
        : Optional.empty();
  }

  void statementFailed() {
    mayBeAborted = true;
  }

  /**
   * PostgreSQL answers the commit of an aborted transaction with a silent rollback. Code that
   * caught a refusal would otherwise believe that its other writes were kept.
   */
  @Override
  public void beforeCommit(boolean readOnly) {
    if (mayBeAborted) {
      try (Connection connection = connection();
          Statement statement = connection.createStatement()) {
        statement.execute("select 1");
      } catch (SQLException aborted) {
        throw new UnexpectedRollbackException(
            "a write to Dibs failed, and that aborted the transaction", aborted);
      }
    }
  }

  @Override
  public void afterCommit() {
    committed = true;
  }

  @Override
  public void afterCompletion(int status) {
    source().map(TransactionSynchronizationManager::getResource).ifPresent(ENDED.get()::add);
  }

  /** Before the application's own {@code afterCommit}. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  /** A class of its own, which is not loaded in an application without spring-jdbc. */
  private static final class Jdbc {
    static Connection connectionOf(DataSource source) throws SQLException {
      return new TransactionAwareDataSourceProxy(source).getConnection();
    }
  }
}
