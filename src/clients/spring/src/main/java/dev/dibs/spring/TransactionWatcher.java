package dev.dibs.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Marks each transaction as it begins. Spring still calls a transaction active in {@code
 * afterCommit}, and only a synchronization that was there before the commit can tell the
 * difference.
 */
final class TransactionWatcher implements BeanPostProcessor, PriorityOrdered {
  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof PlatformTransactionManager
        && bean instanceof ConfigurableTransactionManager manager) {
      manager.addListener(
          new TransactionExecutionListener() {
            @Override
            public void afterBegin(TransactionExecution begun, @Nullable Throwable failure) {
              if (failure == null
                  && begun.isNewTransaction()
                  && TransactionSynchronizationManager.isSynchronizationActive()) {
                TransactionSynchronizationManager.registerSynchronization(
                    new OpenTransaction(manager));
              }
            }
          });
    }
    return bean;
  }

  /** First, so that it sees a manager that another post-processor needs. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
