package dev.dibs.client;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Does a job. Delivery is at least once, so it must be safe to run again.
 *
 * @param <T> the payload
 */
@FunctionalInterface
public interface Handler<T> {
  /** Returns the job's result. What it throws fails the attempt. */
  @Nullable Object handle(Job<T> job) throws Exception;

  /**
   * A handler with no result.
   *
   * @param <T> the payload
   */
  @FunctionalInterface
  interface NoResult<T> {
    void handle(Job<T> job) throws Exception;
  }

  /** Wraps each call of a handler, as a timer or an error reporter does. */
  @FunctionalInterface
  interface Middleware {
    /**
     * What this returns or throws counts as the handler's.
     *
     * @param job of a batch, the first
     * @param next calls the handler, through any middleware that was added later
     */
    @Nullable Object around(Job<?> job, Callable<@Nullable Object> next) throws Exception;
  }
}
