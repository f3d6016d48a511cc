package dev.dibs.tick;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.ServerSettings;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.NoFields;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.funqy.Funq;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.scheduler.Scheduler;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;

/** Runs duties so that one that fails or is stuck holds up no other, and tells of failures. */
@Singleton
public class Duties {
  private static final Logger LOG = Logger.getLogger(Duties.class);

  /** Catching up stops after this long, and goes on with the next tick. */
  private static final Duration CATCH_UP = Duration.ofMillis(900);

  private final Instance<Duty> duties;
  private final MeterRegistry meters;
  private final Set<String> failing = ConcurrentHashMap.newKeySet();
  private final Set<Duty> running = ConcurrentHashMap.newKeySet();
  private volatile boolean stopping;

  Duties(Instance<Duty> duties, MeterRegistry meters) {
    this.duties = duties;
    this.meters = meters;
  }

  /** Runs every duty once, side by side. */
  @Funq("tick")
  @Requires(Scope.WORK)
  public Uni<Duty.Report> tick(NoFields request) {
    return Uni.join()
        .all(duties.stream().map(this::run).toList())
        .andCollectFailures()
        .map(reports -> reports.stream().reduce(Duty.Report.NOTHING, Duty.Report::plus));
  }

  /** Lets a live instance tick by itself. Each duty keeps its own pace. */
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
          .setAsyncTask(execution -> runIdleDuties())
          .schedule();
    }
  }

  /** In the order of their priority, which the scheduler would not keep among jobs of its own. */
  private Uni<Void> runIdleDuties() {
    long untilNanos = System.nanoTime() + CATCH_UP.toNanos();
    return Multi.createFrom()
        .iterable(duties)
        .filter(running::add)
        .onItem()
        .transformToUniAndMerge(
            duty -> catchUp(duty, untilNanos).eventually(() -> running.remove(duty)))
        .onItem()
        .ignoreAsUni();
  }

  /**
   * Quarkus stops its scheduler last, so a tick could begin with the beans gone and log a trace.
   */
  void stop(@Observes ShutdownDelayInitiatedEvent stopped, Scheduler scheduler) {
    stopping = true;
    scheduler.pause();
  }

  /** It fails only where the database is out of reach, which no duty gets past. */
  private Uni<Duty.Report> run(Duty duty) {
    String name =
        duty.getClass().getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
    return Uni.createFrom()
        .<Duty.Report>deferred(duty::runOnce)
        .invoke(() -> failing.remove(name))
        .onFailure()
        .recoverWithItem(failure -> failed(name, Problem.from(failure)));
  }

  private Duty.Report failed(String name, Problem problem) {
    meters.counter("dibs.duty.failures", "duty", name).increment();
    if (failing.add(name) && !stopping) {
      LOG.warnf("Ticks are failing in %s: %s", name, problem.detail());
    }
    if (problem.code() == ErrorCode.UNAVAILABLE || problem.code() == ErrorCode.OVERLOADED) {
      throw problem;
    }
    return Duty.Report.failed(name + ": " + problem.detail());
  }

  private Uni<Void> catchUp(Duty duty, long untilNanos) {
    if (stopping) {
      return Uni.createFrom().voidItem();
    }
    return run(duty)
        .onFailure()
        .recoverWithItem(Duty.Report.NOTHING)
        .chain(
            report ->
                report.more() && System.nanoTime() - untilNanos < 0
                    ? catchUp(duty, untilNanos)
                    : Uni.createFrom().voidItem());
  }
}
