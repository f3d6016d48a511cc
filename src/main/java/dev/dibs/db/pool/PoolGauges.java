package dev.dibs.db.pool;


import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import jakarta.inject.Singleton;

/** The pool's use, as metrics. */
@Singleton
class PoolGauges implements MeterBinder {
  private final PoolAdmission turnstile;

  PoolGauges(PoolAdmission turnstile) {
    this.turnstile = turnstile;
  }

  @Override
  public void bindTo(MeterRegistry meters) {
    Gauge.builder("dibs.pool.in.use", () -> turnstile.use().inUse())
        .description("Connections that calls hold")
        .register(meters);
    Gauge.builder("dibs.pool.size", () -> turnstile.use().size())
        .description("DIBS_POOL_SIZE")
        .register(meters);
    Gauge.builder("dibs.pool.waiting", () -> turnstile.use().waiting())
        .description("Calls that wait for a connection")
        .register(meters);
  }
}
