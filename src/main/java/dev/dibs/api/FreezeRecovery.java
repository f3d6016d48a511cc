package dev.dibs.api;

import io.smallrye.mutiny.Uni;

/** Mends what went stale while the platform had the process frozen. */
public interface FreezeRecovery {
  /** Subscribe on an event loop, while no call is running. It never fails. */
  Uni<Void> recover();
}
