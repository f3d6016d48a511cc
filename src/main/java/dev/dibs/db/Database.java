package dev.dibs.db;

import dev.dibs.api.Problem;
import dev.dibs.db.config.DatabaseSettings;
import dev.dibs.db.pool.Connections;
import dev.dibs.db.pool.Connector;
import dev.dibs.db.pool.Failures;
import dev.dibs.db.pool.PoolAdmission.Ticket;
import dev.dibs.db.pool.Timeouts;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one way to write: a single statement, which is its own READ COMMITTED transaction under the
 * timeouts. It answers after the commit, and fails with nothing but a {@link Problem}.
 */
@Singleton
public class Database {
  private final LockRetries lockRetries;
  private final Connections connections;
  private final Connector connector;

  private final long replyMs;
  private final String begin;
  private final boolean mayListen;

  Database(
      LockRetries lockRetries,
      Connections connections,
      Connector connector,
      Timeouts timeouts,
      DatabaseSettings settings) {
    this.mayListen = settings.mayListen();
    this.lockRetries = lockRetries;
    this.connections = connections;
    this.connector = connector;

    this.replyMs = timeouts.replyMs();
    this.begin = "begin isolation level read committed; " + timeouts.setLocally();
  }

  public Uni<RowSet<Row>> call(String sql, Tuple arguments) {
    return run(sql, arguments, Ticket.PLAIN);
  }

  /**
   * The contention names a lock that the call may have to wait for, such as one position's. Calls
   * that name the same one share a few connections, so that they cannot fill the pool.
   */
  public Uni<RowSet<Row>> call(String sql, Tuple arguments, @Nullable String contention) {
    return run(sql, arguments, new Ticket(contention, false, false, true));
  }

  public Uni<Row> callOne(String sql, Tuple arguments) {
    return callOne(sql, arguments, null);
  }

  public Uni<Row> callOne(String sql, Tuple arguments, @Nullable String contention) {
    return call(sql, arguments, contention).map(rows -> rows.iterator().next());
  }

  /** Fails with `timeout` at the first wait for a lock that it loses. */
  public Uni<Row> callOneImpatiently(String sql, Tuple arguments) {
    return run(sql, arguments, Ticket.IMPATIENT).map(rows -> rows.iterator().next());
  }

  /** Goes ahead of every call that waits for a connection. */
  public Uni<RowSet<Row>> callUrgently(String sql, Tuple arguments) {
    return run(sql, arguments, Ticket.URGENT);
  }

  /**
   * Runs a statement such as VACUUM on a connection of its own, outside any transaction or timeout.
   * It is paced as autovacuum is, except behind a pooler, where the setting would reach others.
   */
  public Uni<Void> maintain(String sql) {
    Function<SqlConnection, Future<RowSet<Row>>> run =
        connection ->
            connection
                .query(connector.isBehindPooler() ? "select" : "set vacuum_cost_delay = 2")
                .execute()
                .compose(paced -> connection.query(sql).execute())
                .eventually(() -> connection.close());
    return Uni.createFrom()
        .completionStage(() -> connector.connectOutsidePool().compose(run).toCompletionStage())
        .onFailure()
        .transform(Failures::toProblem)
        .replaceWithVoid();
  }

  /**
   * LISTEN needs a session that lasts, which a pooler does not give. DIBS_LISTEN can forbid it too.
   */
  public boolean canListen() {
    return mayListen && !connector.isBehindPooler();
  }

  public Future<Listener> listen(String channel, Consumer<String> onHeard) {
    return connector
        .connectOutsidePool()
        .compose(connection -> Listener.open(connection, channel, onHeard));
  }

  private Uni<RowSet<Row>> run(String sql, Tuple arguments, Ticket ticket) {
    return lockRetries.run(
        ticket, () -> connections.use(replyMs, connection -> execute(connection, sql, arguments)));
  }

  private Future<RowSet<Row>> execute(SqlConnection connection, String sql, Tuple arguments) {
    if (!connector.isBehindPooler()) {
      return connection.preparedQuery(sql).execute(arguments);
    }
    // A pooler keeps no settings, and only a transaction stays on one server connection.
    return connection
        .query(begin)
        .execute()
        .compose(begun -> connection.preparedQuery(sql).execute(arguments))
        .compose(
            rows -> connection.query("commit").execute().map(rows),
            failure ->
                Failures.state(failure).isEmpty() || Failures.endsConnection(failure)
                    ? Future.failedFuture(failure)
                    : connection
                        .query("rollback")
                        .execute()
                        .transform(ended -> Future.failedFuture(failure)));
  }
}
