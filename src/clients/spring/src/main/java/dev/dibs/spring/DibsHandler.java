package dev.dibs.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method the handler of a queue. It takes the payload, a {@code Job} of the payload,
 * or nothing, and what it returns is the job's result. The texts may hold {@code ${placeholders}}.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface DibsHandler {
  String queue();

  /**
   * Whether the method's writes and the job's completion commit together. Anything that it throws
   * rolls them back, checked exceptions too. {@code @Transactional} on the method or its class has
   * the same effect, and gives the transaction its manager, isolation and timeout.
   */
  boolean transactional() default false;

  /** How long the method may run, such as {@code 5m}, in place of {@code dibs.worker.timeout}. */
  String timeout() default "";
}
