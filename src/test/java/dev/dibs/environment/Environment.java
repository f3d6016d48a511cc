package dev.dibs.environment;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Two switches that put every instance of a test run where production often is. With {@code
 * -Ddibs.test.owner} it connects as a role that owns the schema and nothing else, and with {@code
 * -Ddibs.test.pgbouncer} through PgBouncer in transaction mode. They can be combined.
 */
public final class Environment {
  private static final String OWNER = "dibs_test_owner";

  private static @Nullable PgBouncer sharedPooler;

  private Environment() {}

  /** Whether instances connect without superuser rights. */
  public static boolean asOwner() {
    return Boolean.getBoolean("dibs.test.owner");
  }

  /** Whether instances connect through PgBouncer. */
  public static boolean pooled() {
    return Boolean.getBoolean("dibs.test.pgbouncer");
  }

  /** Readies a new, empty database, and returns the DATABASE_URL that instances get for it. */
  public static String prepare(String superuserUrl) {
    Login superuser = Login.parse(superuserUrl);
    Login login = asOwner() ? ownerOf(superuser) : superuser;
    if (pooled()) {
      return poolerFor(login).inFrontOf(login).url();
    }
    return asOwner() ? login.url() : superuserUrl;
  }

  /** Makes the schema for a role that may connect, but may create nothing outside it. */
  public static synchronized Login ownerOf(Login superuser) {
    try (Connection connection = superuser.connect();
        Statement sql = connection.createStatement()) {
      String password =
          superuser.password().isEmpty() ? "null" : sql.enquoteLiteral(superuser.password());
      String database = sql.enquoteIdentifier(superuser.database(), true);
      sql.execute(
          "do $$ begin create role "
              + OWNER
              + "; exception when duplicate_object or unique_violation then null; end $$");
      sql.execute("alter role " + OWNER + " login password " + password);
      sql.execute("revoke all on database " + database + " from public");
      sql.execute("grant connect on database " + database + " to " + OWNER);
      sql.execute("revoke all on schema public from public");
      sql.execute("create schema if not exists dibs authorization " + OWNER);
    } catch (SQLException e) {
      throw new IllegalStateException("could not set up the role " + OWNER, e);
    }
    return superuser.as(OWNER);
  }

  private static synchronized PgBouncer poolerFor(Login login) {
    if (sharedPooler == null) {
      sharedPooler = PgBouncer.start(login, 20, "");
    }
    return sharedPooler;
  }
}
