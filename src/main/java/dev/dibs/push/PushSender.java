package dev.dibs.push;

import dev.dibs.api.VertxInternals;
import dev.dibs.api.json.Wire;
import dev.dibs.job.claim.ClaimedJob;
import dev.dibs.push.exchange.Exchange;
import dev.dibs.push.exchange.LargeReplies;
import dev.dibs.push.exchange.Outcome;
import dev.dibs.push.exchange.Target;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.PoolOptions;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Carries claimed jobs to their receivers and stores the outcomes. It owns the event loop on which
 * all of the pusher's state is used, so none of that needs a lock.
 */
final class PushSender {
  /** Shorter than common servers keep an idle connection, so that Dibs is the one to close it. */
  private static final int KEEP_ALIVE_SECONDS = 1;

  private static final int CONNECT_TIMEOUT_MS = 10_000;

  private final Vertx vertx;
  private final Context context;
  private final PushStore store;
  private final MeterRegistry meters;
  private final LargeReplies largeReplies = new LargeReplies();
  private final Set<Exchange> open = new HashSet<>();
  private @Nullable HttpClient client;

  /** A job on its way. It is done once its outcome is stored. */
  record Delivery(int bytes, Future<Void> done) {}

  PushSender(Vertx vertx, PushStore store, MeterRegistry meters) {
    this.vertx = vertx;
    this.context = VertxInternals.newEventLoop(vertx);
    this.store = store;
    this.meters = meters;
  }

  /** With no time left, the job is given back unsent. */
  Delivery deliver(Target target, ClaimedJob job, Duration timeout) {
    var sent = new PushStore.Sent(target, job.id(), job.receipt());
    if (timeout.toMillis() <= 0) {
      return new Delivery(0, finish(sent, new Outcome.Abandoned(false)));
    }
    byte[] body = Wire.write(job);
    LargeReplies.Reader reader = largeReplies.readerFor(target.queue());
    Exchange exchange = new Exchange(target, reader);
    open.add(exchange);
    Future<Void> done =
        exchange
            .start(vertx, client(), job.id(), job.traceparent(), body, timeout)
            .andThen(ended -> open.remove(exchange))
            .compose(outcome -> finish(sent, outcome))
            .andThen(stored -> reader.leave());
    return new Delivery(body.length, done);
  }

  /** Hangs up on every receiver that has yet to reply. */
  void abandonAll() {
    List.copyOf(open).forEach(Exchange::abandon);
  }

  int awaitedReplies() {
    return open.size();
  }

  /** Runs the action on the pusher's event loop. Any thread may call this. */
  void run(Runnable action) {
    context.runOnContext(go -> action.run());
  }

  /** Starts the call, and brings its outcome back to the pusher's event loop. */
  <T> Future<T> bring(Uni<T> call) {
    Promise<T> outcome = Promise.promise();
    call.subscribe()
        .with(
            item -> run(() -> outcome.complete(item)), failure -> run(() -> outcome.fail(failure)));
    return outcome.future();
  }

  private Future<Void> finish(PushStore.Sent sent, Outcome outcome) {
    meters.counter("dibs.pushes", "outcome", outcome.label()).increment();
    return bring(store.store(sent, outcome));
  }

  private HttpClient client() {
    if (client == null) {
      client =
          vertx.createHttpClient(
              new HttpClientOptions()
                  .setKeepAliveTimeout(KEEP_ALIVE_SECONDS)
                  .setConnectTimeout(CONNECT_TIMEOUT_MS),
              // InFlightLimit does the bounding. A smaller pool would make queues on one host share
              // it.
              new PoolOptions().setHttp1MaxSize(2 * InFlightLimit.SHARED_SLOTS));
    }
    return client;
  }
}
