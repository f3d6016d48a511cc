package dev.dibs.spring;

import dev.dibs.client.Handler;
import dev.dibs.client.Job;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Times each call of a handler, with its commit. */
record HandlerTimer(MeterRegistry registry) implements Handler.Middleware {
  @Override
  public @Nullable Object around(Job<?> job, Callable<@Nullable Object> next) throws Exception {
    Timer.Sample sample = Timer.start(registry);
    String exception = "none";
    try {
      return next.call();
    } catch (Throwable thrown) {
      exception = thrown.getClass().getSimpleName();
      throw thrown;
    } finally {
      sample.stop(registry.timer("dibs.handler", "queue", job.queue(), "exception", exception));
    }
  }
}
