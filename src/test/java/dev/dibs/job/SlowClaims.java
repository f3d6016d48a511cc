package dev.dibs.job;

import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;

/**
 * Makes claims on one queue pause between counting and committing. Without that they seldom overlap
 * on a machine with few cores, and a missing lock would go unnoticed.
 */
public final class SlowClaims {
  private SlowClaims() {}

  public static void during(TestQueue queue, Runnable race) {
    Shared.database()
        .execute(
            """
            create or replace function public.dawdle() returns trigger language plpgsql
              as 'begin perform pg_sleep(0.05); return null; end';
            create trigger dawdle after insert on dibs.claim
              for each row when (new.queue = '%s') execute function public.dawdle()
            """
                .formatted(queue.name()));
    try {
      race.run();
    } finally {
      Shared.database().execute("drop trigger dawdle on dibs.claim");
    }
  }
}
