package dev.dibs.db.pool;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Closes a connection whose server was asked something and has said nothing since. After a failover
 * the old address often just goes quiet, and TCP takes a quarter of an hour to give up. Hibernate
 * borrows from the pool by itself, so only the socket can see this for a read.
 */
final class SilenceWatch extends ChannelDuplexHandler {
  private final long limitMs;
  private @Nullable Future<?> alarm;

  SilenceWatch(long limitMs) {
    this.limitMs = limitMs;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The driver hears of a failed write or a close.
  public void write(ChannelHandlerContext context, Object message, ChannelPromise written) {
    if (alarm == null && message instanceof ByteBuf bytes && bytes.isReadable()) {
      alarm = context.executor().schedule(() -> context.close(), limitMs, TimeUnit.MILLISECONDS);
    }
    context.write(message, written);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    disarm();
    context.fireChannelRead(bytes);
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
