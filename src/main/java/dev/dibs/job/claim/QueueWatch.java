package dev.dibs.job.claim;

import dev.dibs.db.Database;
import dev.dibs.db.Listener;
import dev.dibs.job.Wakeups;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.sqlclient.Tuple;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Asks enqueues elsewhere to tell this instance of the queues that its claims wait on. It works in
 * rounds of a second, and uses its state only on the waiting claims' context.
 */
final class QueueWatch {
  private static final long ROUND_MS = 1000;
  private static final int IDLE_ROUNDS = 5;

  /** The others are left to the poll. */
  private static final int MOST_QUEUES = 100;

  /** Past this, the poll is quick anyway, and notifications would only slow the commits. */
  private static final int MOST_HEARD_A_ROUND = 200;

  private final Context context;
  private final Database database;
  private final Wakeups wakeups;
  private @Nullable Future<Listener> listener;
  private Set<String> watched = Set.of();
  private final Set<String> wanted = new HashSet<>();
  private boolean inRound;
  private int heard;
  private int idleRounds;

  QueueWatch(Context context, Database database, Wakeups wakeups) {
    this.context = context;
    this.database = database;
    this.wakeups = wakeups;
  }

  /** Call it only after a poll succeeded, so that calls get the server's last connection first. */
  void want(Set<String> queues) {
    queues.stream().takeWhile(queue -> wanted.size() < MOST_QUEUES).forEach(wanted::add);
    if (!inRound) {
      if (database.canListen()) {
        listener = listen();
        startRound();
      }
    } else if (heard < MOST_HEARD_A_ROUND && !watched.containsAll(wanted)) {
      Set<String> both = new HashSet<>(watched);
      both.addAll(wanted);
      watch(both);
    }
  }

  private Future<Listener> listen() {
    watched = Set.of();
    return database.listen("dibs_work", queue -> context.runOnContext(go -> hear(queue)));
  }

  private void hear(String queue) {
    wakeups.workArrived(queue);
    if (++heard == MOST_HEARD_A_ROUND) {
      watch(Set.of());
    }
  }

  private void startRound() {
    inRound = true;
    heard = 0;
    watch(Set.copyOf(wanted));
    wanted.clear();
    context.owner().setTimer(ROUND_MS, id -> endRound());
  }

  private void endRound() {
    idleRounds = wanted.isEmpty() ? idleRounds + 1 : 0;
    if (listener != null && idleRounds < IDLE_ROUNDS) {
      startRound();
      return;
    }
    if (listener != null) {
      listener.onSuccess(Listener::close);
    }
    listener = null;
    inRound = false;
    idleRounds = 0;
  }

  private void watch(Set<String> queues) {
    Future<Listener> used = listener;
    Tuple arguments =
        Tuple.tuple()
            .addValue(queues.toArray(String[]::new))
            .addBoolean(!queues.containsAll(watched));
    watched = queues;
    if (used != null) {
      used.compose(open -> open.call("select dibs.watch_queues($1, $2)", arguments))
          .onFailure(failure -> context.runOnContext(go -> forget(used)));
    }
  }

  /** The first poll after this round opens another. */
  private void forget(Future<Listener> failed) {
    if (failed.equals(listener)) {
      listener = null;
    }
  }
}
