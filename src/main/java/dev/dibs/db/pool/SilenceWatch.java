package dev.dibs.db.pool;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Closes a connection whose server falls silent before the end of a reply. After a failover the old
 * address often just goes quiet, and TCP takes a quarter of an hour to give up. Hibernate borrows
 * from the pool by itself, so only the socket can see this for a read.
 */
final class SilenceWatch extends ChannelDuplexHandler {
  /** ReadyForQuery, which ends every reply: 'Z' and its length of 5. A status byte follows. */
  private static final long END_OF_REPLY = 0x5A_0000_0005L;

  private static final int END_BYTES = 6;

  private final long limitNanos;
  private @Nullable Future<?> alarm;
  private long heardNanos;
  private long lastBytes;

  SilenceWatch(long limitMs) {
    this.limitNanos = TimeUnit.MILLISECONDS.toNanos(limitMs);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The driver hears of a failed write.
  public void write(ChannelHandlerContext context, Object message, ChannelPromise written) {
    if (alarm == null && message instanceof ByteBuf bytes && bytes.isReadable()) {
      heardNanos = System.nanoTime();
      watch(context);
    }
    context.write(message, written);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof ByteBuf bytes) {
      heardNanos = System.nanoTime();
      int end = bytes.writerIndex();
      for (int i = Math.max(bytes.readerIndex(), end - END_BYTES); i < end; i++) {
        lastBytes = (lastBytes << 8) | bytes.getUnsignedByte(i);
      }
      if (((lastBytes >> 8) & 0xFF_FFFF_FFFFL) == END_OF_REPLY) {
        disarm();
      }
    }
    context.fireChannelRead(message);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The driver hears of the close.
  private void watch(ChannelHandlerContext context) {
    long leftNanos = heardNanos + limitNanos - System.nanoTime();
    if (leftNanos > 0) {
      alarm = context.executor().schedule(() -> watch(context), leftNanos, TimeUnit.NANOSECONDS);
    } else {
      context.close();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    disarm();
    context.fireChannelInactive();
  }

  private void disarm() {
    if (alarm != null) {
      alarm.cancel(false);
      alarm = null;
    }
  }
}
