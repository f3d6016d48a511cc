package dev.dibs.spring;

import dev.dibs.client.api.Schedules;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method once for each occurrence, over all replicas. It takes a {@code Job} or
 * nothing. The schedule is deleted when an application starts without the method. The texts may
 * hold {@code ${placeholders}}.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface DibsSchedule {
  /** After {@code dibs.schedules.prefix}, this names both the schedule and its queue. */
  String name();

  /** A cron expression. Give this or {@link #every}. */
  String cron() default "";

  /** A period, such as {@code 10s}. */
  String every() default "";

  /** The time zone of {@link #cron}. */
  String timeZone() default "UTC";

  /** Which occurrences get a job after a time in which Dibs did not run. */
  Schedules.Missed missed() default Schedules.Missed.LATEST;

  /** Whether an occurrence gets a job while the last one has not ended. */
  Schedules.Overlap overlap() default Schedules.Overlap.ALLOW;

  /** As {@link DibsHandler#transactional}. */
  boolean transactional() default false;

  /** As {@link DibsHandler#timeout}. */
  String timeout() default "";
}
