package dev.dibs.trigger.http;

import dev.dibs.api.VertxInternals;
import dev.dibs.api.auth.Caller;
import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import io.vertx.ext.web.RoutingContext;
import java.util.function.UnaryOperator;

/**
 * Lets a way in that hands requests to the router in memory, as Lambda does, have a say in their
 * callers. It is kept on the channel, where no client can put it.
 */
public final class Gateway {
  private static final AttributeKey<UnaryOperator<Caller>> ADAPTER =
      AttributeKey.valueOf("dibs.gateway");

  private Gateway() {}

  public static void attach(Channel channel, UnaryOperator<Caller> adapter) {
    channel.attr(ADAPTER).set(adapter);
  }

  static Caller adapt(RoutingContext context, Caller caller) {
    Channel channel = VertxInternals.socketOf(context.request().connection()).channel();
    return channel.hasAttr(ADAPTER) ? channel.attr(ADAPTER).get().apply(caller) : caller;
  }
}
