package dev.dibs.api.function;

import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.Wire;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Runs a function for any way in: checks the scope and the prefix, reads the request, and measures
 * and audits the call.
 */
@Singleton
public class Dispatcher {
  /** A larger request is read on a worker thread, so that it does not hold up the event loop. */
  private static final int INLINE_BYTES = 512 << 10;

  private final Catalogue catalogue;
  private final Boundary boundary;
  private final MeterRegistry meters;
  private final Map<String, Timer> timers = new ConcurrentHashMap<>();

  public Dispatcher(Catalogue catalogue, Boundary boundary, MeterRegistry meters) {
    this.boundary = boundary;
    this.catalogue = catalogue;
    this.meters = meters;
  }

  /** The reply's JSON. It fails with nothing but a {@link Problem}. */
  public Uni<byte[]> call(String name, byte[] request, Caller caller) {
    Uni<byte[]> reply =
        Uni.createFrom().deferred(() -> measured(catalogue.require(name), request, caller));
    return request.length > INLINE_BYTES
        ? reply.runSubscriptionOn(Infrastructure.getDefaultWorkerPool())
        : reply;
  }

  private Uni<byte[]> measured(Catalogue.Entry function, byte[] request, Caller caller) {
    long started = System.nanoTime();
    AuditLine audit = new AuditLine();
    return invoke(function, request, caller.watchingScopes(audit::needs))
        .onItemOrFailure()
        .transform(
            (reply, failure) -> {
              timers
                  .computeIfAbsent(function.name(), this::timer)
                  .record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
              if (failure == null) {
                audit.log(function.name(), request, caller, "ok");
                return reply;
              }
              caller.undelivered().run();
              Problem problem = Problem.from(failure);
              audit.log(function.name(), request, caller, Wire.nameOf(problem.code()));
              meters
                  .counter(
                      "dibs.errors",
                      "function",
                      function.name(),
                      "code",
                      Wire.nameOf(problem.code()))
                  .increment();
              throw problem;
            });
  }

  private Uni<byte[]> invoke(Catalogue.Entry function, byte[] json, Caller caller) {
    try {
      caller.require(function.scope());
      if (!caller.isLimited()) {
        return function.invoke(Wire.read(json, function.requestType()), caller).map(Wire::write);
      }
      boundary.admit(function.name(), caller);
      Object request = Wire.read(json, function.requestType());
      return boundary
          .check(function.name(), json, caller)
          .chain(() -> function.invoke(request, caller).map(Wire::write));
    } catch (RuntimeException e) {
      return Uni.createFrom().failure(e);
    }
  }

  private Timer timer(String function) {
    return Timer.builder("dibs.calls")
        .description("Calls and how long they took")
        .tag("function", function)
        .serviceLevelObjectives(
            IntStream.of(1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 25_000)
                .mapToObj(Duration::ofMillis)
                .toArray(Duration[]::new))
        .register(meters);
  }
}
