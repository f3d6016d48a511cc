package dev.dibs.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Does several jobs of one queue at once. Each keeps its own steps, follow-ups and outcome.
 *
 * @param <T> the payload
 */
@FunctionalInterface
public interface BatchHandler<T> {
  /**
   * Returns a result for each job, in order, or null for none. A Throwable in a result's place
   * fails that job alone, and one that is thrown fails them all.
   */
  @Nullable List<?> handle(List<Job<T>> jobs) throws Exception;
}
