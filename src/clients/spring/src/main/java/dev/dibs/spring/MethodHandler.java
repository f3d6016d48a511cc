package dev.dibs.spring;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.dibs.client.Dibs;
import dev.dibs.client.Handler;
import dev.dibs.client.Job;
import dev.dibs.client.Queue;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** Calls an annotated method through its bean's proxy, so that the bean's other advice applies. */
final class MethodHandler implements Handler<Object> {
  private final Object bean;
  private final Method method;
  private final boolean takesJob;
  private final Type payloadType;

  /** Throws IllegalStateException for a method that cannot be a handler. */
  MethodHandler(Object bean, Class<?> beanClass, Method declared) {
    Assert.state(
        declared.getParameterCount() <= 1, "it must take a payload, a Job or nothing, and no more");
    Class<?> result = declared.getReturnType();
    Assert.state(
        !Future.class.isAssignableFrom(result)
            && !CompletionStage.class.isAssignableFrom(result)
            && ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) == null
            && !AnnotatedElementUtils.hasAnnotation(declared, Async.class)
            && !AnnotatedElementUtils.hasAnnotation(beanClass, Async.class),
        "it is asynchronous, so its job would complete before its work is done");
    Assert.state(
        !(AopUtils.isCglibProxy(bean) && Modifier.isFinal(declared.getModifiers())),
        "it is final, so its bean's proxy cannot pass the call on");
    this.bean = bean;
    method = AopUtils.selectInvocableMethod(declared, bean.getClass());
    ReflectionUtils.makeAccessible(method);
    takesJob = declared.getParameterCount() == 1 && declared.getParameterTypes()[0] == Job.class;
    payloadType = GenericTypeResolver.resolveType(payloadOf(declared, takesJob), beanClass);
  }

  boolean needsPayload() {
    return payloadType != Object.class && payloadType != Void.class;
  }

  Queue<Object> queue(Dibs dibs, String name) {
    return dibs.queue(
        name,
        new TypeReference<Object>() {
          @Override
          public Type getType() {
            return payloadType;
          }
        });
  }

  @Override
  public @Nullable Object handle(Job<Object> job) throws Exception {
    try {
      return method.getParameterCount() == 0
          ? method.invoke(bean)
          : method.invoke(bean, new Object[] {takesJob ? job : job.payload()});
    } catch (InvocationTargetException e) {
      ReflectionUtils.rethrowException(e.getTargetException());
      throw e;
    }
  }

  private static Type payloadOf(Method method, boolean takesJob) {
    if (method.getParameterCount() == 0) {
      return Object.class;
    }
    Type parameter = method.getGenericParameterTypes()[0];
    if (!takesJob) {
      return parameter;
    }
    Type payload =
        parameter instanceof ParameterizedType job ? job.getActualTypeArguments()[0] : Object.class;
    return payload instanceof WildcardType any ? any.getUpperBounds()[0] : payload;
  }
}
