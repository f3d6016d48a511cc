package dev.dibs.api;

import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.impl.NoStackTraceThrowable;
import io.vertx.core.impl.VertxInternal;
import io.vertx.core.net.impl.ConnectionBase;

/** The few things that Dibs needs of Vert.x and that its public interface does not offer. */
public final class VertxInternals {
  private VertxInternals() {}

  /**
   * An event loop for state that only one thread may touch. The public way gives the calling
   * thread's context, which may be a worker's or one request's.
   */
  public static Context newEventLoop(Vertx vertx) {
    return ((VertxInternal) vertx).createEventLoopContext();
  }

  /** The socket under a connection, whose public close waits for the client to read. */
  public static ChannelHandlerContext socketOf(HttpConnection connection) {
    return ((ConnectionBase) connection).channelHandlerContext();
  }

  /** Whether a future was failed with only a text, as the driver does for a closed connection. */
  public static boolean isBareMessage(Throwable failure) {
    return failure instanceof NoStackTraceThrowable;
  }
}
