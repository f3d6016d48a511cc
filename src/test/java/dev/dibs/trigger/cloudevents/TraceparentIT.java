package dev.dibs.trigger.cloudevents;

import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.trigger.cloudevents.Event.Mode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Where a job's traceparent comes from, when its request has none. */
class TraceparentIT {
  private static final String HOP = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  private static final String SOURCE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-00";

  private final TestQueue queue = TestQueue.create();
  private final Client traced = Shared.a().withHeader("Traceparent", HOP);

  @Test
  void fromTheHeader() {
    traced.call("enqueue", queue.request());

    assertThat(claimedTrace()).isEqualTo(HOP);
  }

  @Test
  void anInvalidHeaderIsIgnored() {
    Shared.a().withHeader("traceparent", "00-nonsense").call("enqueue", queue.request());

    assertThat(claimedTrace()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void anEventsAttributeComesBeforeTheHeaderUnlessItIsInvalid(Mode mode) {
    Event.of("dibs.enqueue", queue.request()).with("traceparent", SOURCE).send(traced, mode, "/");
    assertThat(claimedTrace()).isEqualTo(SOURCE);

    Event.of("order", obj()).with("traceparent", SOURCE).send(mode, "/events/" + queue.name());
    assertThat(claimedTrace()).isEqualTo(SOURCE);

    Event.of("dibs.enqueue", queue.request()).with("traceparent", "no").send(traced, mode, "/");
    assertThat(claimedTrace()).isEqualTo(HOP);
  }

  private String claimedTrace() {
    return queue.claimOne().path("traceparent").asText("");
  }
}
