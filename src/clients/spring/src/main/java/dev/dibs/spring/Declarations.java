package dev.dibs.spring;

import dev.dibs.client.Dibs;
import dev.dibs.client.Handler;
import dev.dibs.client.Queue;
import dev.dibs.client.Worker;
import dev.dibs.client.api.Schedules;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Gives a worker the annotated methods of all beans, and collects their schedules. */
final class Declarations {
  private final Dibs dibs;
  private final Worker worker;
  private final ConfigurableListableBeanFactory beans;
  private final boolean joinsTransactions;
  private final String prefix;
  private final Map<String, String> handlerByQueue = new HashMap<>();
  private final List<Schedules.SetSchedule> schedules = new ArrayList<>();

  private record Found(String beanName, Class<?> beanClass, Method method) {
    @Override
    public String toString() {
      return beanClass.getName() + "." + method.getName();
    }
  }

  Declarations(
      Dibs dibs,
      Worker worker,
      ConfigurableListableBeanFactory beans,
      boolean joinsTransactions,
      String prefix) {
    this.dibs = dibs;
    this.worker = worker;
    this.beans = beans;
    this.joinsTransactions = joinsTransactions;
    this.prefix = prefix;
  }

  /** Looks at the beans' types, so that a lazy bean is found too. Returns the schedules. */
  List<Schedules.SetSchedule> addAll() {
    for (String name : beans.getBeanNamesForType(Object.class)) {
      Class<?> type =
          ScopedProxyUtils.isScopedTarget(name)
              ? null
              : AutoProxyUtils.determineTargetClass(beans, name);
      if (type != null && AnnotationUtils.isCandidateClass(type, DibsHandler.class)) {
        Class<?> beanClass = ClassUtils.getUserClass(type);
        for (Method method : annotatedMethods(beanClass)) {
          add(new Found(name, beanClass, method));
        }
      }
    }
    return schedules;
  }

  private static Iterable<Method> annotatedMethods(Class<?> beanClass) {
    ReflectionUtils.MethodFilter isAnnotated =
        method ->
            AnnotatedElementUtils.hasAnnotation(method, DibsHandler.class)
                || AnnotatedElementUtils.hasAnnotation(method, DibsSchedule.class);
    try {
      return MethodIntrospector.selectMethods(beanClass, isAnnotated);
    } catch (IllegalStateException | NoClassDefFoundError unreadable) {
      // A library's bean may have methods that name classes which this application does not have.
      return List.of();
    }
  }

  private void add(Found found) {
    var handler = AnnotatedElementUtils.findMergedAnnotation(found.method(), DibsHandler.class);
    var schedule = AnnotatedElementUtils.findMergedAnnotation(found.method(), DibsSchedule.class);
    Object bean = beans.getBean(found.beanName());
    try {
      MethodHandler method = new MethodHandler(bean, found.beanClass(), found.method());
      if (handler != null) {
        route(found, method, resolved(handler.queue()), handler.transactional(), handler.timeout());
      }
      if (schedule != null) {
        Assert.state(!method.needsPayload(), "it takes a payload, but a schedule's job has none");
        Assert.hasText(resolved(schedule.name()), "its name is empty");
        String name = prefix + resolved(schedule.name());
        schedules.add(scheduleOf(name, schedule));
        route(found, method, name, schedule.transactional(), schedule.timeout());
      }
    } catch (RuntimeException wrong) {
      throw new IllegalStateException(
          found + " cannot be a Dibs handler: " + wrong.getMessage(), wrong);
    }
  }

  private void route(
      Found found, MethodHandler method, String name, boolean transactional, String timeout) {
    Assert.hasText(name, "its queue is empty");
    String other = handlerByQueue.putIfAbsent(name, found.toString());
    Assert.state(other == null, () -> other + " already handles the queue " + name);
    TransactionAttribute attribute =
        TransactionalHandler.attributeOf(found.method(), found.beanClass());
    // Left to Spring alone, its writes would commit apart from the job, even on an interrupt.
    boolean implied =
        joinsTransactions && attribute != null && TransactionalHandler.writesInOurs(attribute);
    Handler<Object> handler =
        transactional || implied ? TransactionalHandler.of(dibs, beans, attribute, method) : method;
    Queue<Object> queue = method.queue(dibs, name);
    worker.handle(queue, handler);
    if (!timeout.isEmpty()) {
      worker.timeout(queue, duration(timeout));
    }
  }

  private Schedules.SetSchedule scheduleOf(String name, DibsSchedule declared) {
    Assert.state(
        declared.cron().isEmpty() != declared.every().isEmpty(), "it needs either cron or every");
    Schedules.SetSchedule schedule =
        new Schedules.SetSchedule(name, new Schedules.JobTemplate(name))
            .timeZone(ZoneId.of(resolved(declared.timeZone())))
            .missed(declared.missed())
            .overlap(declared.overlap());
    return declared.cron().isEmpty()
        ? schedule.every(duration(declared.every()))
        : schedule.cron(resolved(declared.cron()));
  }

  private Duration duration(String text) {
    return DurationStyle.detectAndParse(resolved(text));
  }

  private String resolved(String text) {
    String value = String.valueOf(beans.resolveEmbeddedValue(text));
    Assert.state(!value.contains("${"), () -> "nothing sets " + value);
    return value;
  }
}
