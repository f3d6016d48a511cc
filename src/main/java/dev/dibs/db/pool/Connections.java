package dev.dibs.db.pool;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.impl.Connection;
import io.vertx.sqlclient.impl.SocketConnectionBase;
import io.vertx.sqlclient.impl.SqlConnectionInternal;
import jakarta.inject.Singleton;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** Lends pool connections that are alive, and drops those that stop answering. */
@Singleton
public class Connections {
  /** One that rested longer is tested first: the instance may have been frozen meanwhile. */
  private static final long RESTED_MS = 1000;

  private static final long PING_TIMEOUT_MS = 2000;

  private final Vertx vertx;
  private final Pool pool;
  private final int poolSize;
  private final Map<Connection, Long> lastUsedMs = Collections.synchronizedMap(new WeakHashMap<>());

  Connections(Vertx vertx, Pool pool, Connector connector) {
    this.vertx = vertx;
    this.pool = pool;
    this.poolSize = connector.poolSize();
  }

  public <T> Future<T> use(long timeoutMs, Function<SqlConnection, Future<T>> work) {
    return living(poolSize)
        .compose(
            connection ->
                within(timeoutMs, connection, work)
                    .andThen(
                        ended -> {
                          lastUsedMs.put(underlying(connection), System.currentTimeMillis());
                          connection.close();
                        }));
  }

  private Future<SqlConnection> living(int spares) {
    return pool.getConnection()
        .compose(
            connection -> {
              Long used = lastUsedMs.get(underlying(connection));
              if (used == null || System.currentTimeMillis() - used < RESTED_MS) {
                return Future.succeededFuture(connection);
              }
              return within(PING_TIMEOUT_MS, connection, rested -> rested.query("select").execute())
                  .map(connection)
                  .recover(
                      dead ->
                          drop(connection)
                              .eventually(() -> connection.close())
                              .transform(
                                  dropped ->
                                      spares > 0 ? living(spares - 1) : Future.failedFuture(dead)));
            });
  }

  private <T> Future<T> within(
      long timeoutMs, SqlConnection connection, Function<SqlConnection, Future<T>> work) {
    Promise<T> outcome = Promise.promise();
    long timer =
        vertx.setTimer(
            timeoutMs,
            id ->
                drop(connection)
                    .onComplete(
                        dropped -> outcome.tryFail(new TimeoutException("no reply in time"))));
    Future.succeededFuture(connection)
        .compose(work)
        .onComplete(
            result -> {
              vertx.cancelTimer(timer);
              if (result.succeeded()) {
                outcome.tryComplete(result.result());
              } else if (Failures.endsConnection(result.cause())) {
                drop(connection).onComplete(dropped -> outcome.tryFail(result.cause()));
              } else {
                outcome.tryFail(result.cause());
              }
            });
    return outcome.future();
  }

  /** Closing a pooled connection would only hand it to the next call, so close its socket. */
  @SuppressWarnings("FutureReturnValueIgnored") // The channel's closeFuture tells the outcome.
  private static Future<Void> drop(SqlConnection connection) {
    Channel channel = channelOf(connection);
    // From behind the driver's own handler, which would say goodbye and wait for the server.
    ChannelHandlerContext nearestSocket = channel.pipeline().firstContext();
    if (nearestSocket != null) {
      nearestSocket.close();
    }
    // The pool hears of it in a task that is queued just after this listener has run.
    Promise<Void> closed = Promise.promise();
    Executor loop = channel.eventLoop();
    channel.closeFuture().addListener(done -> loop.execute(() -> loop.execute(closed::complete)));
    return closed.future();
  }

  static Channel channelOf(SqlConnection connection) {
    return ((SocketConnectionBase) underlying(connection))
        .socket()
        .channelHandlerContext()
        .channel();
  }

  private static Connection underlying(SqlConnection connection) {
    return ((SqlConnectionInternal) connection).unwrap().unwrap();
  }
}
