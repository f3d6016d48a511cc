package dev.dibs.db.pool;

import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.api.Limits;
import dev.dibs.db.pool.PoolAdmission.Ticket;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolAdmissionTest {
  private static final Ticket BLOCKED = Ticket.PLAIN.afterLockConflict();

  private final Vertx vertx = Vertx.vertx();
  @AutoClose private final AutoCloseable stop = vertx::close;
  private final List<String> admitted = new ArrayList<>();
  private final List<Promise<Void>> running = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 8})
  void aFreshCallPassesAFullRoomOfCallsThatHaveMetALock(int size) {
    var admission = new PoolAdmission(vertx, size, () -> size);
    Future<Void> last;
    do {
      last = call(admission, BLOCKED, "blocked");
    } while (!last.failed());
    assertThat(admission.use().waiting()).isEqualTo(Limits.WAITING_CALLS);
    while (admission.use().inUse() < size) {
      call(admission, Ticket.PLAIN, "passed");
    }

    assertThat(call(admission, Ticket.PLAIN, "fresh").failed()).isFalse();
    running.get(0).complete();

    assertThat(admitted).last().isEqualTo("fresh");
  }

  @Test
  void freshCallsDoNotStarveOneThatHasMetALock() {
    var admission = new PoolAdmission(vertx, 1, () -> 1);
    call(admission, Ticket.PLAIN, "first");
    call(admission, BLOCKED, "blocked");
    call(admission, Ticket.PLAIN, "later");

    running.get(0).complete();

    assertThat(admitted).containsExactly("first", "blocked");
  }

  @Test
  void atTheDatabasesLimitOnlyAsManyRunAsHaveAConnection() {
    assertThat(new PoolAdmission(vertx, 8, () -> 0).makeDo()).isFalse();
    var admission = new PoolAdmission(vertx, 8, () -> 1);
    call(admission, Ticket.PLAIN, "first");

    synchronized (admission) {
      assertThat(admission.makeDo()).isTrue();
      call(admission, Ticket.PLAIN, "second");
      assertThat(admission.use()).isEqualTo(new PoolUse(1, 8, 1));
    }
    eventually().until(() -> admission.use().inUse() == 2);
  }

  private Future<Void> call(PoolAdmission admission, Ticket ticket, String name) {
    return admission.pass(
        ticket,
        () -> {
          Promise<Void> work = Promise.promise();
          admitted.add(name);
          running.add(work);
          return work.future();
        });
  }
}
