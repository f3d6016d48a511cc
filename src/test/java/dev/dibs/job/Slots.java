package dev.dibs.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What workers hold, by their own count. They take a slot after a claim's reply and free it before
 * they end the job, so this count is never above the database's.
 */
public final class Slots {
  private final Map<String, Integer> held = new ConcurrentHashMap<>();

  public void take(String name, int cap) {
    assertThat(held.merge(name, 1, Integer::sum)).as("held in %s", name).isLessThanOrEqualTo(cap);
  }

  public void free(String... names) {
    for (String name : names) {
      held.merge(name, -1, Integer::sum);
    }
  }
}
