package dev.dibs.db.pool;

import io.vertx.core.Future;
import io.vertx.pgclient.PgConnection;
import jakarta.inject.Singleton;
import org.jboss.logging.Logger;

/** Finds out whether a pooler stands before the database, and tells the connector. */
@Singleton
public class PoolerProbe {
  private static final Logger LOG = Logger.getLogger(PoolerProbe.class);
  private static final String PROTOCOL_VIOLATION = "08P01";

  private final Connections connections;
  private final Connector connector;
  private final Timeouts timeouts;

  PoolerProbe(Connections connections, Connector connector, Timeouts timeouts) {
    this.connections = connections;
    this.connector = connector;
    this.timeouts = timeouts;
  }

  /** A pooler refuses the start-up settings, drops them, or makes up the backend's process id. */
  public Future<Void> look() {
    String sql =
        "select pg_backend_pid(), extract(epoch from current_setting('statement_timeout')::interval) * 1000";
    return connections
        .use(
            timeouts.replyMs(),
            connection ->
                connection
                    .query(sql)
                    .execute()
                    .map(rows -> rows.iterator().next())
                    .map(
                        row ->
                            row.getInteger(0) != ((PgConnection) connection).processId()
                                || row.getLong(1) != timeouts.statementMs()))
        .recover(
            failure ->
                Failures.state(failure).equals(PROTOCOL_VIOLATION) && !connector.isBehindPooler()
                    ? Future.succeededFuture(true)
                    : Future.failedFuture(failure))
        .onSuccess(
            pooler -> {
              if (pooler && !connector.isBehindPooler()) {
                LOG.info(
                    "The database is behind a pooler, so each transaction sets its own timeouts");
                connector.foundPooler();
              }
            })
        .mapEmpty();
  }
}
