package dev.dibs.client;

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
}
