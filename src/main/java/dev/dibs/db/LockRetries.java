package dev.dibs.db;

import dev.dibs.db.pool.Failures;
import dev.dibs.db.pool.PoolAdmission;
import dev.dibs.db.pool.PoolAdmission.Ticket;
import dev.dibs.db.pool.Timeouts;
import dev.dibs.db.schema.Schema;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Runs a transaction when its turn comes, and again while it only loses waits for a lock. */
@Singleton
class LockRetries {
  private final Schema schema;
  private final PoolAdmission admission;
  private final Timeouts timeouts;

  LockRetries(Schema schema, PoolAdmission admission, Timeouts timeouts) {
    this.schema = schema;
    this.admission = admission;
    this.timeouts = timeouts;
  }

  <T> Uni<T> run(Ticket ticket, Supplier<Future<T>> transaction) {
    return Uni.createFrom()
        .emitter(
            emitter ->
                schema
                    .ready()
                    .compose(ready -> attempt(ticket, transaction, new AtomicLong()))
                    .onComplete(
                        emitter::complete, failure -> emitter.fail(Failures.toProblem(failure))));
  }

  private <T> Future<T> attempt(
      Ticket ticket, Supplier<Future<T>> transaction, AtomicLong firstTurnNanos) {
    return admission
        .pass(
            ticket,
            () -> {
              if (!ticket.blocked()) {
                firstTurnNanos.set(System.nanoTime());
              }
              return transaction.get();
            })
        .recover(
            failure -> {
              long waitedMs =
                  TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - firstTurnNanos.get());
              return Failures.isLockConflict(failure) && timeouts.mayWaitAgain(waitedMs)
                  ? attempt(ticket.afterLockConflict(), transaction, firstTurnNanos)
                  : Future.failedFuture(failure);
            });
  }
}
