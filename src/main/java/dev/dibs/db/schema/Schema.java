package dev.dibs.db.schema;

import dev.dibs.api.Problem;
import dev.dibs.api.ServerSettings;
import dev.dibs.db.config.DatabaseSettings;
import dev.dibs.db.pool.Connections;
import dev.dibs.db.pool.Failures;
import dev.dibs.db.pool.PoolerProbe;
import dev.dibs.db.pool.Timeouts;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.StartupEvent;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.jboss.logging.Logger;

/**
 * Makes sure, before the first call, that the database has a schema that this build can serve. It
 * asks in one query and starts Flyway only when the schema is behind, which keeps cold starts
 * short.
 */
@Singleton
public class Schema {
  /** Raised by every release that changes a script under db/. */
  public static final int REVISION = 2;

  /** The lowest revision of a build that can serve this build's schema. */
  public static final int OLDEST_BUILD = 1;

  private static final Logger LOG = Logger.getLogger(Schema.class);
  private static final String UNDEFINED_TABLE = "42P01";

  private final Vertx vertx;
  private final Connections connections;
  private final PoolerProbe poolerProbe;
  private final Migrator migrator;
  private final Timeouts timeouts;
  private final boolean mayMigrate;
  private volatile Future<Void> check = Future.failedFuture("not checked yet");
  private volatile String lastComplaint = "";

  Schema(
      Vertx vertx,
      Connections connections,
      PoolerProbe poolerProbe,
      Migrator migrator,
      Timeouts timeouts,
      DatabaseSettings settings) {
    this.vertx = vertx;
    this.connections = connections;
    this.poolerProbe = poolerProbe;
    this.migrator = migrator;
    this.timeouts = timeouts;
    this.mayMigrate = settings.mayMigrate();
  }

  void checkAtStart(@Observes StartupEvent started, ServerSettings server) {
    if (server.serving()) {
      ready();
    }
  }

  /** Succeeds once calls can be served. After a failure, the next caller checks again. */
  public Future<Void> ready() {
    if (check.succeeded()) {
      return Future.succeededFuture();
    }
    synchronized (this) {
      if (check.failed()) {
        check = poolerProbe.look().compose(known -> checkRevision()).recover(this::explain);
      }
      return check;
    }
  }

  private Future<Void> checkRevision() {
    return connections
        .use(timeouts.replyMs(), connection -> connection.query(StoredRevision.QUERY).execute())
        .map(
            rows ->
                rows.size() == 0 ? StoredRevision.NONE : StoredRevision.of(rows.iterator().next()))
        .recover(
            failure ->
                Failures.state(failure).equals(UNDEFINED_TABLE)
                    ? Future.succeededFuture(StoredRevision.NONE)
                    : Future.failedFuture(failure))
        .compose(stored -> stored.needsMigration() ? migrate() : Future.succeededFuture());
  }

  private Future<Void> migrate() {
    if (!mayMigrate) {
      return Future.failedFuture(
          Failures.unavailable(
              "the database's schema is behind this build and DIBS_MIGRATE is off: run `dibs migrate`"));
    }
    return vertx.executeBlocking(migrator::migrate, false).mapEmpty();
  }

  /** The driver drops the reason for a failed TLS handshake, so name the usual ones. */
  private static String describe(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    return message.equals("SSL handshake failed")
        ? message
            + ". Check that the server's certificate is current, is for the host in DATABASE_URL,"
            + " and is signed by sslrootcert or by an authority that this system trusts."
        : message;
  }

  private Future<Void> explain(Throwable failure) {
    String complaint = describe(failure);
    // Waiting cures neither these nor a wrong password or database name.
    if (failure instanceof UnusableDatabase
        || Failures.state(failure).matches("28.*|3D000|42501")) {
      LOG.errorf("Dibs cannot use the database that DATABASE_URL names: %s", complaint);
      Quarkus.asyncExit(1);
    } else if (!complaint.equals(lastComplaint)) {
      LOG.warnf("Not ready, and will try again: %s", complaint);
    }
    lastComplaint = complaint;
    return Future.failedFuture(
        failure instanceof Problem
            ? failure
            : Failures.unavailable("the database is out of reach"));
  }
}
