package dev.dibs.job;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Limits;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.Check;
import dev.dibs.db.Database;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Vertx;
import io.vertx.sqlclient.Tuple;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Reads that wait for a job or a workflow to end. They hold no connection, and one query looks for
 * all that wait for the same kind of thing.
 */
@Singleton
public class EndWaiters {
  private static final long LOOK_EVERY_MS = 50;

  private record Waiter(long id, Caller caller, UniEmitter<? super Long> reply) {
    void wake() {
      reply.complete(id);
    }
  }

  private final Vertx vertx;
  private final Database database;
  private final Map<String, Watch> byQuery = new ConcurrentHashMap<>();
  private volatile boolean stopping;

  EndWaiters(Vertx vertx, Database database) {
    this.vertx = vertx;
    this.database = database;
  }

  /** For the constructor of a request that has the field {@code wait}. */
  public static void check(@Nullable Duration patience) {
    Check.range("wait", patience, Duration.ZERO, Duration.ofSeconds(25));
  }

  /**
   * Yields the id once its thing has ended, the patience is used up, the caller has left or the
   * instance stops. The caller then reads the thing again.
   *
   * @param query takes a bigint[] of ids, and returns a bigint[] of those that have not ended
   */
  public Uni<Long> await(String query, long id, Duration patience, Caller caller) {
    Watch watch = byQuery.computeIfAbsent(query, Watch::new);
    return Uni.createFrom().emitter(reply -> watch.add(new Waiter(id, caller, reply), patience));
  }

  void wakeAll(@Observes ShutdownDelayInitiatedEvent stopped) {
    stopping = true;
    byQuery.values().forEach(watch -> watch.waiters.forEach(Waiter::wake));
  }

  private final class Watch {
    final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean looking = new AtomicBoolean();
    private final String query;

    Watch(String query) {
      this.query = query;
    }

    void add(Waiter waiter, Duration patience) {
      // They may all wake together, and each then needs a turn at the database.
      if (waiters.size() >= Limits.WAITING_CALLS) {
        waiter.reply().fail(new Problem(ErrorCode.OVERLOADED, "too many reads are waiting"));
        return;
      }
      waiters.add(waiter);
      long timer = vertx.setTimer(Math.max(1, patience.toMillis()), fired -> waiter.wake());
      waiter
          .reply()
          .onTermination(
              () -> {
                waiters.remove(waiter);
                vertx.cancelTimer(timer);
              });
      if (stopping) {
        waiter.wake();
      }
      planLook();
    }

    private void planLook() {
      if (!waiters.isEmpty() && looking.compareAndSet(false, true)) {
        // A look at thousands of ids is not free, so crowds are looked after less often.
        vertx.setTimer(LOOK_EVERY_MS + waiters.size() / 20, fired -> look());
      }
    }

    private void look() {
      List<Waiter> asked = List.copyOf(waiters);
      Long[] ids = asked.stream().map(Waiter::id).distinct().toArray(Long[]::new);
      database
          .callOne(query, Tuple.tuple().addArrayOfLong(ids))
          .map(row -> row.getArrayOfLongs(0))
          // They wait on through an outage.
          .onFailure()
          .recoverWithItem(ids)
          .subscribe()
          .with(open -> looked(asked, Set.copyOf(List.of(open))));
    }

    private void looked(List<Waiter> asked, Set<Long> open) {
      looking.set(false);
      for (Waiter waiter : asked) {
        if (!open.contains(waiter.id()) || waiter.caller().gone().getAsBoolean()) {
          waiter.wake();
        }
      }
      planLook();
    }
  }
}
