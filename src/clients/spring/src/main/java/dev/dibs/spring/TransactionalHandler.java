package dev.dibs.spring;

import static org.springframework.transaction.TransactionDefinition.PROPAGATION_MANDATORY;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import dev.dibs.client.Dibs;
import dev.dibs.client.Handler;
import dev.dibs.client.Job;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.DefaultTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** Runs a handler in a Spring transaction that also completes its job. */
record TransactionalHandler(
    Dibs dibs,
    PlatformTransactionManager manager,
    TransactionDefinition definition,
    Handler<Object> handler)
    implements Handler<Object> {
  private static final Set<Integer> JOINING =
      Set.of(PROPAGATION_REQUIRED, PROPAGATION_SUPPORTS, PROPAGATION_MANDATORY, PROPAGATION_NESTED);

  /** What the method's {@code @Transactional} says, or else its class's. */
  static @Nullable TransactionAttribute attributeOf(Method method, Class<?> beanClass) {
    return new AnnotationTransactionAttributeSource(false)
        .getTransactionAttribute(method, beanClass);
  }

  /** Whether a method with this attribute writes in the transaction of its caller. */
  static boolean writesInOurs(TransactionAttribute attribute) {
    return JOINING.contains(attribute.getPropagationBehavior()) && !attribute.isReadOnly();
  }

  static TransactionalHandler of(
      Dibs dibs, BeanFactory beans, @Nullable TransactionAttribute given, Handler<Object> handler) {
    TransactionAttribute attribute = given == null ? new DefaultTransactionAttribute() : given;
    Assert.state(
        writesInOurs(attribute),
        "it is transactional, but its @Transactional is read-only or leaves the transaction");
    String qualifier = attribute.getQualifier();
    PlatformTransactionManager manager =
        StringUtils.hasText(qualifier)
            ? BeanFactoryAnnotationUtils.qualifiedBeanOfType(
                beans, PlatformTransactionManager.class, qualifier)
            : beans.getBeanProvider(PlatformTransactionManager.class).getIfUnique();
    Assert.state(
        manager != null,
        "it is transactional, which needs one transaction manager, or a @Transactional that names one");
    DefaultTransactionAttribute definition = new DefaultTransactionAttribute(attribute);
    definition.setPropagationBehavior(PROPAGATION_REQUIRED);
    return new TransactionalHandler(dibs, manager, definition, handler);
  }

  @Override
  public @Nullable Object handle(Job<Object> job) throws Exception {
    TransactionStatus transaction = manager.getTransaction(definition);
    try (Connection connection = OpenTransaction.connection()) {
      dibs.in(connection).handle(job, handler);
    } catch (Throwable thrown) {
      try {
        manager.rollback(transaction);
      } catch (RuntimeException lost) {
        thrown.addSuppressed(lost);
      }
      throw thrown;
    }
    manager.commit(transaction);
    return null;
  }
}
