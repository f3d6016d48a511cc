package dev.dibs.db.connect;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.impl.PgConnectionFactory;
import io.vertx.sqlclient.SqlConnectOptions;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.impl.Connection;
import java.util.function.Function;

/** The driver's source of connections, with a {@link Handshake} in place of its own. */
public final class Dialer extends PgConnectionFactory {
  private final boolean mustBind;
  private final Function<Context, Future<SqlConnection>> forPool;

  /**
   * @param forPool opens a connection whenever the pool wants one
   */
  public Dialer(Vertx vertx, boolean mustBind, Function<Context, Future<SqlConnection>> forPool) {
    super((VertxInternal) vertx, () -> Future.failedFuture("each connection has its own options"));
    this.mustBind = mustBind;
    this.forPool = forPool;
  }

  /** The event loop that a connection opened by this thread belongs on. */
  public static Context eventLoopOf(Vertx vertx) {
    return asEventLoopContext(((ContextInternal) vertx.getOrCreateContext()).unwrap());
  }

  /** Connects to the one host that the options name. */
  public Future<SqlConnection> open(Context context, PgConnectOptions options) {
    return connect(context, options);
  }

  @Override
  public Future<SqlConnection> connect(Context context) {
    return forPool.apply(context);
  }

  @Override
  protected Future<Connection> doConnectInternal(
      SqlConnectOptions options, ContextInternal context) {
    return context
        .succeededFuture(PgConnectOptions.wrap(options))
        .compose(all -> new Handshake(context, netClient(all), all, mustBind).run());
  }
}
