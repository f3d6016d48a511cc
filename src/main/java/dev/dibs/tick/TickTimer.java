package dev.dibs.tick;

import dev.dibs.api.Problem;
import dev.dibs.api.ServerSettings;
import dev.dibs.api.json.NoFields;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.scheduler.Scheduler;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.jboss.logging.Logger;

/** Lets a live instance tick by itself. */
@Singleton
class TickTimer {
  private static final Logger LOG = Logger.getLogger(TickTimer.class);

  /** Catching up stops after this long, and goes on with the next tick. */
  private static final Duration CATCH_UP = Duration.ofMillis(900);

  private final TickFunction function;
  private volatile boolean failing;
  private volatile boolean stopping;

  TickTimer(TickFunction function) {
    this.function = function;
  }

  void start(
      @Observes StartupEvent started,
      Scheduler scheduler,
      TickSettings settings,
      ServerSettings server) {
    if (server.serving() && settings.interval().isPresent()) {
      // The scheduler looks at its jobs once a second.
      long intervalMs = Math.max(1000, settings.interval().get().toMillis());
      scheduler
          .newJob("tick")
          .setInterval(Duration.ofMillis(intervalMs).toString())
          .setConcurrentExecution(Scheduled.ConcurrentExecution.SKIP)
          .setAsyncTask(execution -> catchUp(System.nanoTime() + CATCH_UP.toNanos()))
          .schedule();
    }
  }

  void stop(@Observes io.quarkus.runtime.ShutdownDelayInitiatedEvent stopped) {
    stopping = true;
  }

  private Uni<Void> catchUp(long untilNanos) {
    if (stopping) {
      return Uni.createFrom().voidItem();
    }
    return function
        .tick(new NoFields())
        .onItemOrFailure()
        .transformToUni(
            (report, failure) -> {
              if (failure != null && !failing && !stopping) {
                LOG.warnf("Ticks are failing: %s", Problem.from(failure).detail());
              }
              failing = failure != null;
              boolean again =
                  failure == null && report.more() && System.nanoTime() - untilNanos < 0;
              return again ? catchUp(untilNanos) : Uni.createFrom().voidItem();
            });
  }
}
