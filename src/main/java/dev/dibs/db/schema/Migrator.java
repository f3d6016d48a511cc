package dev.dibs.db.schema;

import dev.dibs.db.config.DatabaseLocation;
import io.quarkus.flyway.runtime.QuarkusFlywayClassProvider;
import io.quarkus.flyway.runtime.QuarkusFlywayResourceProvider;
import io.quarkus.flyway.runtime.QuarkusPathLocationScanner;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.core.api.resource.LoadableResource;
import org.jboss.logging.Logger;

/** Brings the schema up to this build's revision, with Flyway, in one transaction. It blocks. */
@Singleton
public class Migrator {
  private static final Logger LOG = Logger.getLogger(Migrator.class);

  private final DatabaseLocation location;

  public Migrator(DatabaseLocation location) {
    this.location = location;
  }

  /** Says whether there was anything to do. */
  public boolean migrate() throws SQLException {
    OneTransaction transaction = OneTransaction.open(location.url());
    try (Statement statement = transaction.createStatement()) {
      // Flyway's own lock covers neither creating the schema nor deciding who may migrate it.
      statement.execute(
          "set transaction isolation level read committed; set local statement_timeout = 0; set local lock_timeout = 0;"
              + " set local idle_in_transaction_session_timeout = '10min';"
              + " select pg_advisory_xact_lock(hashtextextended('dibs migrate', 0))");
      if (!inspect(transaction).needsMigration()) {
        return false;
      }
      runScripts(transaction.asDataSource(), statement);
      statement.execute(
          ("insert into dibs.revision (revision, oldest_build) values (%d, %d) on conflict (single)"
                  + " do update set revision = excluded.revision, oldest_build = excluded.oldest_build")
              .formatted(Schema.REVISION, Schema.OLDEST_BUILD));
      transaction.commitAll();
      LOG.infof("Migrated the schema dibs to revision %d", Schema.REVISION);
      return true;
    } finally {
      transaction.disconnect();
    }
  }

  private static StoredRevision inspect(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      try (ResultSet server =
          statement.executeQuery(
              "select current_setting('server_version_num')::int, current_setting('server_encoding'),"
                  + " exists (select from pg_tables where schemaname = 'dibs' and tablename = 'revision')")) {
        server.next();
        if (server.getInt(1) < 140_000) {
          throw new UnusableDatabase("Dibs needs PostgreSQL 14 or later.");
        } else if (!server.getString(2).equals("UTF8")) {
          throw new UnusableDatabase(
              "its encoding is " + server.getString(2) + ", and Dibs needs UTF8.");
        } else if (!server.getBoolean(3)) {
          return StoredRevision.NONE;
        }
      }
      try (ResultSet stored = statement.executeQuery(StoredRevision.QUERY)) {
        return stored.next()
            ? new StoredRevision(stored.getInt(1), stored.getInt(2))
            : StoredRevision.NONE;
      }
    }
  }

  private static void runScripts(DataSource source, Statement statement) throws SQLException {
    FluentConfiguration configuration =
        Flyway.configure()
            .dataSource(source)
            .schemas("dibs")
            .locations("db")
            .placeholderReplacement(false)
            // Revision 1 had Flyway run the features' scripts, and its history still names them.
            .ignoreMigrationPatterns("*:future", "repeatable:missing")
            .group(true);
    // Quarkus lists the scripts when it builds, since a native image has no class path to scan.
    var scanner =
        new QuarkusPathLocationScanner(configuration, List.of(configuration.getLocations()));
    Map<Boolean, List<LoadableResource>> isMigration =
        scanner.scanForResources().stream()
            .collect(
                Collectors.partitioningBy(
                    script -> script.getAbsolutePath().startsWith("db/migration/")));
    try {
      configuration
          .resourceProvider(
              new QuarkusFlywayResourceProvider(isMigration.getOrDefault(true, List.of())))
          .javaMigrationClassProvider(new QuarkusFlywayClassProvider<>(scanner.scanForClasses()))
          .load()
          .migrate();
      FeatureScripts.run(isMigration.getOrDefault(false, List.of()), statement);
    } catch (FlywayException | SQLException e) {
      if ((e instanceof SQLException ? e : e.getCause()) instanceof SQLException cause
          && String.valueOf(cause.getSQLState()).matches("(08|40|53|55|57).*")) {
        throw e;
      }
      throw new UnusableDatabase("the migration failed. " + e.getMessage());
    }
  }
}
