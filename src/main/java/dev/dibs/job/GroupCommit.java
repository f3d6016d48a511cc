package dev.dibs.job;

import dev.dibs.api.Limits;
import dev.dibs.api.json.Json;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets calls that arrive while others are in the database go together in the next statement. A call
 * that arrives alone never waits, and none is answered before its commit. It is only for items that
 * the database cannot refuse or hold up one by one, so that no call can harm another.
 */
public final class GroupCommit<T, R> {
  /** Behind a slow or distant statement, calls wait only this long and then go beside it. */
  private static final long LONGEST_WAIT_MS = 1;

  /** A thousand such texts still make a short statement. */
  private static final int SMALL_CHARACTERS = 2048;

  private record Call<T, R>(T item, UniEmitter<? super R> reply) {}

  private final Vertx vertx;
  private final int mostCalls;
  private final Function<List<T>, Uni<List<R>>> statement;
  private List<Call<T, R>> waiting = new ArrayList<>();
  private long timer = -1;
  private int running;
  private final Semaphore room = new Semaphore(Limits.WAITING_CALLS);

  public GroupCommit(Vertx vertx, int mostCalls, Function<List<T>, Uni<List<R>>> statement) {
    this.vertx = vertx;
    this.mostCalls = mostCalls;
    this.statement = statement;
  }

  public static boolean isSmall(@Nullable Json json) {
    return json == null || json.text().length() <= SMALL_CHARACTERS;
  }

  public synchronized boolean isBusy() {
    return running > 0;
  }

  public Uni<R> submit(T item) {
    return Uni.createFrom()
        .emitter(
            reply -> {
              if (room.tryAcquire()) {
                run(join(new Call<>(item, reply)));
              } else {
                reply.fail(Limits.overloaded());
              }
            });
  }

  /** The calls to run now, if any. */
  private synchronized List<Call<T, R>> join(Call<T, R> call) {
    waiting.add(call);
    if (running == 0 || waiting.size() == mostCalls) {
      return takeWaiting();
    }
    if (waiting.size() == 1) {
      timer = vertx.setTimer(LONGEST_WAIT_MS, id -> run(takeWaiting()));
    }
    return List.of();
  }

  private synchronized List<Call<T, R>> finish(List<Call<T, R>> calls) {
    room.release(calls.size());
    running--;
    return takeWaiting();
  }

  private synchronized List<Call<T, R>> takeWaiting() {
    if (waiting.isEmpty()) {
      return List.of();
    }
    vertx.cancelTimer(timer);
    List<Call<T, R>> taken = waiting;
    waiting = new ArrayList<>();
    running++;
    return taken;
  }

  private void run(List<Call<T, R>> calls) {
    if (calls.isEmpty()) {
      return;
    }
    Uni.createFrom()
        .deferred(() -> statement.apply(calls.stream().map(Call::item).toList()))
        .subscribe()
        .with(
            results -> {
              run(finish(calls));
              for (int i = 0; i < calls.size(); i++) {
                calls.get(i).reply().complete(results.get(i));
              }
            },
            failure -> {
              run(finish(calls));
              calls.forEach(call -> call.reply().fail(failure));
            });
  }
}
