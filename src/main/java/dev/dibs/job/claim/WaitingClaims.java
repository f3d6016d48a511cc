package dev.dibs.job.claim;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.db.Database;
import dev.dibs.db.Sql;
import dev.dibs.job.Wakeups;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Vertx;
import io.vertx.sqlclient.Tuple;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Claims that wait for work. They hold no connection, and however many there are, one query looks
 * for all of them. All its state is used on one Vert.x context, so it needs no lock.
 */
@Singleton
public class WaitingClaims {
  private static final long LOOK_EVERY_MS = 50;

  /** After a local change the look comes sooner, but a stream of changes does not multiply it. */
  private static final long LOOK_SOON_MS = 5;

  private static final int MAX_WAITING = 10_000;

  private static final class Waiter {
    final ClaimSpec request;
    final Caller caller;
    final UniEmitter<? super List<ClaimedJob>> reply;
    long timer;
    boolean claiming;
    boolean expired;

    Waiter(ClaimSpec request, Caller caller, UniEmitter<? super List<ClaimedJob>> reply) {
      this.request = request;
      this.caller = caller;
      this.reply = reply;
    }
  }

  private final Vertx vertx;
  private final io.vertx.core.Context context;
  private final Database database;
  private final Claims claims;
  private final Map<String, Set<Waiter>> byQueue = new ConcurrentHashMap<>();

  /** The queues whose waiters are claiming, one after another, and whether work came meanwhile. */
  private final Map<String, Boolean> serving = new HashMap<>();

  private int count;
  private long lookTimer = -1;
  private boolean looking;
  private volatile boolean lookSoon;
  private boolean stopping;

  WaitingClaims(
      Vertx vertx, Database database, Claims claims, Wakeups wakeups, MeterRegistry meters) {
    this.vertx = vertx;
    this.context = ((io.vertx.core.impl.VertxInternal) vertx).createEventLoopContext();
    this.database = database;
    this.claims = claims;
    wakeups.listen(this::wake);
    Gauge.builder("dibs.waiting.claims", () -> count)
        .description("Claims that wait for work")
        .register(meters);
  }

  /** For a claim that has just come back empty. */
  public Uni<List<ClaimedJob>> await(ClaimSpec request, Caller caller, long patienceMs) {
    return Uni.createFrom()
        .emitter(
            reply ->
                context.runOnContext(go -> add(new Waiter(request, caller, reply), patienceMs)));
  }

  void endAll(@Observes ShutdownDelayInitiatedEvent stopped) {
    context.runOnContext(
        go -> {
          stopping = true;
          waiters().forEach(this::expire);
        });
  }

  private void add(Waiter waiter, long patienceMs) {
    if (stopping) {
      waiter.reply.complete(List.of());
    } else if (count >= MAX_WAITING) {
      waiter.reply.fail(new Problem(ErrorCode.OVERLOADED, "too many claims are waiting"));
    } else {
      count++;
      byQueue.computeIfAbsent(waiter.request.queue(), queue -> new LinkedHashSet<>()).add(waiter);
      waiter.timer = vertx.setTimer(Math.max(1, patienceMs), id -> expire(waiter));
      planLook();
    }
  }

  private void wake(@Nullable String queue) {
    if (queue != null && byQueue.containsKey(queue)) {
      context.runOnContext(go -> serveArrival(queue));
    } else if (queue == null && !byQueue.isEmpty() && !lookSoon) {
      context.runOnContext(go -> hurry());
    }
  }

  private void serveArrival(String queue) {
    if (serving.replace(queue, true) == null) {
      // The first one only: were its executor full, a look finds the others sooner than their
      // claims.
      serve(queue, byQueue.getOrDefault(queue, Set.of()).stream().limit(1).toList());
    }
  }

  /** Lets the waiters claim in turn, until one gets nothing. */
  private void serve(String queue, List<Waiter> candidates) {
    if (!candidates.isEmpty() && serving.putIfAbsent(queue, false) == null) {
      serveNext(queue, candidates.iterator());
    }
  }

  private void serveNext(String queue, Iterator<Waiter> candidates) {
    while (candidates.hasNext()) {
      Waiter waiter = candidates.next();
      if (waiter.caller.gone().getAsBoolean()) {
        expire(waiter);
      } else if (!waiter.expired) {
        waiter.claiming = true;
        claims
            .claim(waiter.request, waiter.caller)
            .subscribe()
            .with(
                jobs -> context.runOnContext(go -> claimed(waiter, jobs, candidates)),
                failure -> context.runOnContext(go -> failed(waiter, failure)));
        return;
      }
    }
    serving.remove(queue);
    hurry();
  }

  private void claimed(Waiter waiter, List<ClaimedJob> jobs, Iterator<Waiter> others) {
    String queue = waiter.request.queue();
    waiter.claiming = false;
    if (!jobs.isEmpty() || waiter.expired) {
      remove(waiter);
      waiter.reply.complete(jobs);
    } else {
      // To the back, so that a waiter that can get nothing does not stand in the others' way.
      Set<Waiter> line = Objects.requireNonNull(byQueue.get(queue));
      line.remove(waiter);
      line.add(waiter);
    }
    if (!jobs.isEmpty()) {
      serveNext(queue, others);
    } else if (Boolean.TRUE.equals(serving.remove(queue))) {
      hurry();
    }
  }

  private void failed(Waiter waiter, Throwable failure) {
    serving.remove(waiter.request.queue());
    remove(waiter);
    waiter.reply.fail(failure);
  }

  /** One that is claiming just now is answered when that ends, since it may get jobs. */
  private void expire(Waiter waiter) {
    if (waiter.claiming) {
      waiter.expired = true;
    } else if (!waiter.expired) {
      remove(waiter);
      waiter.reply.complete(List.of());
    }
  }

  private void remove(Waiter waiter) {
    waiter.expired = true;
    count--;
    vertx.cancelTimer(waiter.timer);
    Set<Waiter> line = Objects.requireNonNull(byQueue.get(waiter.request.queue()));
    line.remove(waiter);
    if (line.isEmpty()) {
      byQueue.remove(waiter.request.queue());
    }
  }

  private List<Waiter> waiters() {
    return byQueue.values().stream().flatMap(Set::stream).toList();
  }

  private void hurry() {
    if (!lookSoon) {
      lookSoon = true;
      if (vertx.cancelTimer(lookTimer)) {
        looking = false;
      }
      planLook();
    }
  }

  private void planLook() {
    if (count == 0) {
      lookSoon = false;
    } else if (!looking) {
      looking = true;
      // A look at thousands of waiters is not free, so crowds are looked after less often.
      lookTimer =
          vertx.setTimer((lookSoon ? LOOK_SOON_MS : LOOK_EVERY_MS) + count / 40, id -> look());
    }
  }

  private void look() {
    lookSoon = false;
    waiters().stream().filter(waiter -> waiter.caller.gone().getAsBoolean()).forEach(this::expire);
    List<Waiter> asked = waiters();
    if (asked.isEmpty()) {
      looking = false;
      return;
    }
    Tuple arguments =
        Tuple.tuple()
            .addValue(Sql.column(asked, String[]::new, waiter -> waiter.request.queue()))
            .addValue(Sql.column(asked, String[]::new, waiter -> waiter.request.executor()))
            .addValue(Sql.column(asked, Integer[]::new, waiter -> waiter.request.maxHeld()));
    database
        .callOne("select dibs.claims_worth_trying($1, $2, $3)", arguments)
        .map(row -> row.getArrayOfIntegers(0))
        // They wait on through an outage, as they would through an empty queue.
        .onFailure()
        .recoverWithItem(new Integer[0])
        .subscribe()
        .with(places -> context.runOnContext(go -> looked(asked, places)));
  }

  private void looked(List<Waiter> asked, Integer[] places) {
    looking = false;
    Arrays.stream(places)
        .map(place -> asked.get(place - 1))
        .collect(Collectors.groupingBy(waiter -> waiter.request.queue()))
        .forEach(this::serve);
    planLook();
  }
}
