package dev.dibs.push;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.push.exchange.LargeReplies;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The bounds on what push keeps in memory. */
class InFlightLimitTest {
  private final InFlightLimit inFlight = new InFlightLimit(32);

  @Test
  void greedyQueuesFillTheSharedHalfAndLaterOnesGetOnePlaceEachUntilAllAreGone() {
    List<Integer> granted = new ArrayList<>();
    for (int queue = 0; queue < 200; queue++) {
      granted.add(inFlight.freeFor("q" + queue));
      inFlight.take("q" + queue, granted.get(queue), 0);
      assertThat(inFlight.freeFor("q" + queue)).isZero();
    }

    assertThat(granted.subList(0, 4)).containsOnly(32);
    assertThat(granted.subList(4, 132)).containsOnly(1);
    assertThat(granted.subList(132, 200)).containsOnly(0);
  }

  @Test
  void largeJobsUseUpTheRoomLongBeforeTheSlotsAreGone() {
    inFlight.take("a", 4, 4 << 20);
    assertThat(inFlight.freeFor("a")).isZero();
    assertThat(inFlight.freeFor("b")).isEqualTo(32);

    inFlight.take("b", 8, 8 << 20);
    assertThat(inFlight.freeFor("c")).isEqualTo(1);

    inFlight.take("c", 1, 12 << 20);
    assertThat(inFlight.freeFor("d")).isZero();

    inFlight.give("a", 4, 4 << 20);
    inFlight.give("b", 8, 8 << 20);
    inFlight.give("c", 1, 12 << 20);
    assertThat(inFlight.isEmpty()).isTrue();
    assertThat(inFlight.freeFor("d")).isEqualTo(32);
  }

  @Test
  void oneQueueCannotTakeEveryTurnToReadALargeReply() {
    LargeReplies replies = new LargeReplies();
    List<String> reading = new ArrayList<>();
    List<LargeReplies.Reader> readers = new ArrayList<>();
    for (String queue : "aaaaabbbbccccdd".split("", 15)) {
      LargeReplies.Reader reader = replies.readerFor(queue);
      readers.add(reader);
      reader.awaitTurn(() -> reading.add(queue));
    }
    assertThat(String.join("", reading)).isEqualTo("aaaabbbbcccc");

    readers.get(5).leave();
    readers.get(14).leave();
    readers.get(0).leave();
    readers.get(1).leave();

    assertThat(String.join("", reading)).isEqualTo("aaaabbbbccccda");
  }
}
