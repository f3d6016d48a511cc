package dev.dibs.client;

import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.client.api.Enqueue;
import dev.dibs.testing.Background;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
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
