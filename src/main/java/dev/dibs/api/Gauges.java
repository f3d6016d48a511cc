package dev.dibs.api;

import io.smallrye.mutiny.Uni;

/**
 * Metrics that are read from the database when they are scraped, so that an idle Dibs stays idle.
 */
public interface Gauges {
  Uni<Void> refresh();
}
