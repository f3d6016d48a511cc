package dev.dibs.db.schema;

import dev.dibs.db.config.DatabaseUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Properties;
import javax.sql.DataSource;
import org.postgresql.Driver;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.util.HostSpec;

/**
 * A JDBC connection that stays in one transaction, whatever its borrower commits or closes. Flyway
 * changes the search path and changes it back. Through a pooler, separate transactions would do
 * those on different server connections, and leave the change to some other application.
 */
final class OneTransaction extends PgConnection {
  private OneTransaction(DatabaseUrl url, Properties properties) throws SQLException {
    super(new HostSpec[] {new HostSpec(url.host(), url.port())}, properties, url.jdbcUrl());
    super.setAutoCommit(false);
  }

  static OneTransaction open(DatabaseUrl url) throws SQLException {
    Properties properties = Objects.requireNonNull(Driver.parseURL(url.jdbcUrl(), null));
    PGProperty.USER.set(properties, url.user());
    PGProperty.PASSWORD.set(properties, url.password());
    PGProperty.APPLICATION_NAME.set(properties, "dibs-migrate");
    // Nothing that outlives a transaction, for the sake of poolers.
    PGProperty.ASSUME_MIN_SERVER_VERSION.set(properties, "14");
    PGProperty.PREPARE_THRESHOLD.set(properties, 0);
    return new OneTransaction(url, properties);
  }

  /** Hands out this very connection, however often it is asked. */
  DataSource asDataSource() {
    return new PGSimpleDataSource() {
      private static final long serialVersionUID = 1;

      @Override
      public Connection getConnection() {
        return OneTransaction.this;
      }
    };
  }

  void commitAll() throws SQLException {
    super.commit();
  }

  /** What was not committed is rolled back. */
  void disconnect() throws SQLException {
    super.close();
  }

  @Override
  public void setAutoCommit(boolean ignored) {}

  @Override
  public void commit() {}

  @Override
  public void close() {}
}
