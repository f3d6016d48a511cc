package dev.dibs.client;

import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.client.api.Enqueue;
import dev.dibs.client.wire.Values;
import dev.dibs.testing.Background;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** The names of steps, and the effects that go with them, on a made-up job. */
class StepsTest {
  private final List<String> ran = new CopyOnWriteArrayList<>();

  @Test
  void aRetryGivesEachStepTheNameThatItFirstHad() throws Exception {
    Handler<Integer> handler =
        job -> {
          for (String order : List.of("a", "b")) {
            job.step("order", () -> job.step("send", () -> ran.add(order)));
            job.step("send", () -> ran.add("after " + order));
          }
          job.step("send#3", () -> ran.add("by name"));
          job.step("send", () -> ran.add("last"));
          return null;
        };

    assertThat(TestJob.of(1).run(handler).checkpoints())
        .containsOnlyKeys(
            "order", "order/send", "order#2", "order#2/send", "send", "send#2", "send#3", "send#4");
    ran.clear();
    TestJob.of(1).checkpoint("order", null).checkpoint("send", null).run(handler);
    assertThat(ran).containsExactly("b", "after b", "by name", "last");
  }

  @Test
  void aStepThatThrewIsTheSameStepAgainAndItsEffectsAreDropped() throws Exception {
    TestJob.Ran result =
        TestJob.of(1)
            .run(
                job -> {
                  Job.Action flaky =
                      () -> {
                        job.step("inner", () -> job.enqueue(new Enqueue("inner")));
                        job.enqueue(new Enqueue("try-" + ran.size()));
                        if (ran.add("tried") && ran.size() == 1) {
                          throw new IOException("not yet");
                        }
                      };
                  assertThatThrownBy(() -> job.step("outer", flaky)).hasMessage("not yet");
                  job.step("outer", flaky);
                  return null;
                });

    assertThat(result.checkpoints()).containsOnlyKeys("outer", "outer/inner");
    assertThat(result.enqueued()).map(job -> text(job, "queue")).containsExactly("inner", "try-1");
  }

  @Test
  void anEffectFromAHelperThreadGoesWithTheOpenStep() throws Exception {
    Handler<Integer> handler =
        job -> {
          Job.Action helpedThenThrows =
              () -> {
                CompletableFuture.runAsync(() -> job.enqueue(new Enqueue("q"))).join();
                throw new IOException("too late");
              };
          assertThatThrownBy(() -> job.step("send", helpedThenThrows)).hasMessage("too late");
          return null;
        };
    assertThat(TestJob.of(1).run(handler).enqueued()).isEmpty();
  }

  @Test
  void anEffectThatMayHaveOutlivedAFailedStepIsRefused() throws Exception {
    Handler<Integer> handler =
        job -> {
          assertThatThrownBy(() -> job.step("pay", StepsTest::fail)).hasMessage("down");
          assertThatThrownBy(
                  () -> CompletableFuture.runAsync(() -> job.enqueue(new Enqueue("late"))).join())
              .hasMessageContaining("a step has thrown");
          job.step("pay", () -> job.enqueue(new Enqueue("paid")));
          return null;
        };
    assertThat(TestJob.of(1).run(handler).enqueued())
        .map(job -> text(job, "queue"))
        .containsExactly("paid");
  }

  @Test
  void middlewareThatCallsTheHandlerAgainReplaysItsStepsAndMakesEachEffectOnce() throws Exception {
    Handler.Middleware thrice =
        (job, next) -> {
          assertThatThrownBy(next::call).hasMessage("down");
          job.enqueue(new Enqueue("alert"));
          assertThatThrownBy(next::call).isInstanceOf(Job.Snoozed.class);
          return next.call();
        };
    Handler<Integer> handler =
        job -> {
          ran.add("call");
          job.step("charge", () -> job.enqueue(new Enqueue("charge-" + ran.size())));
          job.step("charge", () -> job.enqueue(new Enqueue("tip-" + ran.size())));
          job.enqueue(new Enqueue("call-" + ran.size()));
          if (ran.size() == 1) {
            fail();
          } else if (ran.size() == 2) {
            job.snooze(Duration.ofDays(1));
          }
          return null;
        };
    assertThat(TestJob.of(1).use(thrice).run(handler).enqueued())
        .map(job -> text(job, "queue"))
        .containsExactly("charge-1", "tip-1", "alert", "call-3");
  }

  @Test
  void noStepBeginsInAFinallyAroundASleepOrASnooze() throws Exception {
    Handler<Boolean> handler =
        job -> {
          try {
            if (job.payload()) {
              job.sleepFor("day", Duration.ofDays(1));
            }
            return job.snooze(Duration.ofDays(1));
          } finally {
            job.step("unlock", () -> ran.add("unlock"));
          }
        };
    for (boolean sleeps : List.of(true, false)) {
      assertThat(TestJob.of(sleeps).run(handler).snoozedFor()).isNotNull();
      TestJob.of(sleeps).run(job -> job.step("outer", Object.class, () -> handler.handle(job)));
    }
    assertThat(ran).isEmpty();
  }

  @Test
  void aStepBesideASleepOrAFailureEndsFirstAndTheNextDoesNotBegin() throws Exception {
    List<CompletableFuture<?>> beside = new CopyOnWriteArrayList<>();
    Handler<Boolean> handler =
        job -> {
          CountDownLatch begun = new CountDownLatch(1);
          Thread handlers = Thread.currentThread();
          Job.Action charge =
              () -> {
                begun.countDown();
                // The handler's thread waits with a time limit only once the handler has ended.
                for (int i = 0;
                    i < 5000 && handlers.getState() != Thread.State.TIMED_WAITING;
                    i++) {
                  Thread.sleep(1);
                }
                job.step("card", () -> ran.add("card"));
              };
          beside.add(
              Background.supply(
                  () ->
                      assertThatThrownBy(
                          () -> {
                            job.step("charge", charge);
                            job.step("ship", () -> ran.add("ship"));
                          })));
          begun.await();
          if (job.payload()) {
            job.sleepFor("day", Duration.ofDays(1));
          }
          throw new IOException("down");
        };
    assertThat(TestJob.of(true).run(handler).checkpoints())
        .containsOnlyKeys("charge", "charge/card", "day");
    assertThatThrownBy(() -> TestJob.of(false).run(handler)).hasMessage("down");
    assertThat(ran).containsExactly("card", "card");
    assertThat(beside).allSatisfy(each -> assertThat(each.join()).isNotNull());
  }

  @Test
  void aStepWhoseNameATransactionHasCheckpointedDoesNotLoseItsEffectsUnnoticed() {
    InTransaction transaction = new InTransaction(jdbc(Connection.class), new Values(null));
    Handler<Integer> handler =
        job -> {
          job.step(
              "pay",
              () -> {
                assertThat(transaction.checkpoint(job, "pay", null)).isTrue();
                job.enqueue(new Enqueue("receipts"));
              });
          return null;
        };
    assertThatThrownBy(() -> TestJob.of(1).run(handler))
        .isInstanceOf(PermanentError.class)
        .hasMessageContaining("would drop its follow-ups");
  }

  /** An open transaction, in which every query answers true. */
  private static <T> T jdbc(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            StepsTest.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getAutoCommit" -> false;
                  case "prepareStatement" -> jdbc(PreparedStatement.class);
                  case "executeQuery" -> jdbc(ResultSet.class);
                  case "next" -> true;
                  case "getString" -> "true";
                  default -> null;
                }));
  }

  private static void fail() throws IOException {
    throw new IOException("down");
  }

  @Test
  void callsOfOneNameThatOverlapAreRefused() throws Exception {
    Handler<Integer> handler =
        job ->
            job.step(
                "send",
                String.class,
                () ->
                    Background.supply(
                            () ->
                                assertThatThrownBy(() -> job.step("send", () -> ran.add("second")))
                                    .actual()
                                    .getMessage())
                        .join());
    assertThat(TestJob.of(1).run(handler).result().asText()).contains("\"send\" overlap");
    assertThat(ran).isEmpty();
  }

  @Test
  void aNameThatStandsForTwoStepsFailsTheJob() {
    Handler<Integer> handler =
        job -> {
          job.step("a", () -> job.step("b", () -> {}));
          job.step("a/b", () -> {});
          return null;
        };
    assertThatThrownBy(() -> TestJob.of(1).run(handler))
        .isInstanceOf(PermanentError.class)
        .hasMessageContaining("\"a/b\"");
  }

  @Test
  void aValueThatCannotBeStoredFailsTheJobEvenIfTheHandlerCatchesIt() {
    Handler<Integer> handler =
        job -> {
          assertThatThrownBy(() -> job.step("mail", Object.class, Object::new)).isNotNull();
          assertThatThrownBy(() -> job.step("next", () -> ran.add("next"))).isNotNull();
          return "done";
        };
    assertThatThrownBy(() -> TestJob.of(1).run(handler))
        .isInstanceOf(PermanentError.class)
        .hasMessageStartingWith("the value of step \"mail\" could not be stored: ");
    assertThat(ran).isEmpty();
    assertThatThrownBy(() -> TestJob.of(1).run(job -> new CompletableFuture<>()))
        .hasMessageStartingWith("the result could not be stored: ");
  }
}
