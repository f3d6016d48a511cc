package dev.dibs.db.pool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SilenceWatchTest {
  /** A bar parts one read from the next, and a dot stands for a zero byte. */
  @ParameterizedTest
  @CsvSource({
    "'', true",
    "half a row, true",
    "rows|Z...5, true",
    "rowsZ...5I, false",
    "rowsZ.|..|5T, false"
  })
  void theAlarmStaysSetUntilTheReplyHasEnded(String reads, boolean set) {
    var channel = new EmbeddedChannel(new SilenceWatch(600_000));
    channel.writeOutbound(Unpooled.copiedBuffer("query", ISO_8859_1));

    for (String read : reads.replace('.', '\0').replace('5', '\5').split("\\|", -1)) {
      channel.writeInbound(Unpooled.copiedBuffer(read, ISO_8859_1));
    }

    assertThat(channel.runScheduledPendingTasks() >= 0).isEqualTo(set);
    channel.finishAndReleaseAll();
  }
}
