package dev.dibs.db.pool;

import dev.dibs.db.config.DatabaseLocation;
import dev.dibs.db.config.DatabaseSettings;
import io.netty.channel.ChannelPipeline;
import io.quarkus.reactive.pg.client.PgPoolCreator;
import io.vertx.core.Future;
import io.vertx.pgclient.PgBuilder;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.SqlConnectOptions;
import io.vertx.sqlclient.SqlConnection;
import jakarta.inject.Singleton;

/**
 * Makes the one pool that writes and reads share. Its connections carry their timeouts from
 * start-up and cache their statements, until Dibs finds that a pooler stands in between.
 */
@Singleton
public class Connector implements PgPoolCreator {
  private static final int CONNECT_TIMEOUT_MS = 3000;
  private static final String DRIVER_HANDLER = "codec";

  private final DatabaseLocation location;
  private final Timeouts timeouts;
  private final int poolSize;
  private volatile boolean behindPooler;
  private volatile boolean serverLacksTls;

  public Connector(DatabaseLocation location, Timeouts timeouts, DatabaseSettings settings) {
    this.location = location;
    this.timeouts = timeouts;
    this.poolSize = settings.connections();
  }

  @Override
  public Pool create(Input input) {
    PoolOptions pool =
        new PoolOptions()
            .setMaxSize(poolSize)
            .setConnectionTimeout((int) Timeouts.PATIENCE.toSeconds())
            .setIdleTimeout(300);
    return PgBuilder.pool()
        .with(pool)
        .connectingTo(() -> Future.<SqlConnectOptions>succeededFuture(options()))
        .withConnectHandler(this::adopt)
        .using(input.vertx())
        .build();
  }

  public int poolSize() {
    return poolSize;
  }

  public boolean isBehindPooler() {
    return behindPooler;
  }

  void foundPooler() {
    behindPooler = true;
  }

  /** For a connection outside the pool, with none of its timeouts. */
  public PgConnectOptions plainOptions() {
    PgConnectOptions options = location.url().connectOptions();
    options.setConnectTimeout(CONNECT_TIMEOUT_MS).setTcpKeepAlive(true);
    options.addProperty("application_name", "dibs");
    if (serverLacksTls && options.getSslMode() == SslMode.PREFER) {
      // The driver leaves a socket open, and the server a process, for each request for TLS that is
      // declined. This mode asks only if a plain connection is refused.
      options.setSslMode(SslMode.ALLOW);
    }
    // Poolers refuse it, and Dibs reads no floats as text.
    options.getProperties().remove("extra_float_digits");
    return options;
  }

  /** Closing a new connection is what hands it to the pool. */
  private void adopt(SqlConnection connection) {
    serverLacksTls = !connection.isSSL();
    // Just before the driver's own handler: after TLS, whose chatter needs no answer.
    ChannelPipeline pipeline = Connections.channelOf(connection).pipeline();
    if (pipeline.get(DRIVER_HANDLER) != null) {
      pipeline.addBefore(DRIVER_HANDLER, "silence", new SilenceWatch(timeouts.replyMs()));
    }
    connection.close();
  }

  private PgConnectOptions options() {
    PgConnectOptions options = plainOptions();
    // Behind a pooler, a statement's name may mean another client's statement.
    options
        .setCachePreparedStatements(true)
        .setPreparedStatementCacheSqlFilter(sql -> !behindPooler);
    if (!behindPooler) {
      timeouts.serverSettings().forEach(options::addProperty);
      options.addProperty("default_transaction_isolation", "read committed");
    }
    return options;
  }
}
