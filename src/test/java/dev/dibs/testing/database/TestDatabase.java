package dev.dibs.testing.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.environment.Environment;
import dev.dibs.testing.process.Cleanup;
import java.net.URI;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A new, empty database, dropped when closed or at the end of the run. An instance migrates it. */
public final class TestDatabase implements AutoCloseable {
  private final String name;
  private final String url;
  private final String instanceUrl;
  private final AtomicBoolean dropped = new AtomicBoolean();

  private TestDatabase(String name, String url, String instanceUrl) {
    this.name = name;
    this.url = url;
    this.instanceUrl = instanceUrl;
  }

  public static TestDatabase create() {
    String name = "dibs_test_" + UUID.randomUUID().toString().replace("-", "");
    onServer("create database " + name);
    String url = TestServer.url().replaceFirst("^(\\w+://[^/?]*)[^?]*", "$1/" + name);
    return Cleanup.atExit(new TestDatabase(name, url, routeForInstances(url)));
  }

  /** The one place that decides how instances reach a new database. */
  private static String routeForInstances(String directUrl) {
    return Environment.prepare(directUrl);
  }

  /** The same database, whose connections have only this role's rights. Do not close it. */
  public TestDatabase asRole(String role) {
    return new TestDatabase(
        name, url + (url.contains("?") ? "&" : "?") + "options=-c%20role%3D" + role, instanceUrl);
  }

  public String name() {
    return name;
  }

  /** A postgres:// URL straight to the server, as a superuser. */
  public String url() {
    return url;
  }

  /** The DATABASE_URL that instances get. */
  public String instanceUrl() {
    return instanceUrl;
  }

  /** A new superuser connection, in auto-commit mode. */
  public Connection connect() {
    return connect(url);
  }

  /** A new connection to any postgres:// URL. */
  public static Connection connect(String postgresUrl) {
    URI uri = URI.create(postgresUrl);
    Properties login = new Properties();
    if (uri.getRawUserInfo() != null) {
      String[] userAndPassword = uri.getRawUserInfo().replace("+", "%2B").split(":", 2);
      login.setProperty("user", URLDecoder.decode(userAndPassword[0], UTF_8));
      if (userAndPassword.length == 2) {
        login.setProperty("password", URLDecoder.decode(userAndPassword[1], UTF_8));
      }
    }
    // Lets a string parameter stand for json, an interval or a number, as a literal would.
    login.setProperty("stringtype", "unspecified");
    try {
      return DriverManager.getConnection(
          postgresUrl.replaceFirst("^\\w+://([^/@]*@)?", "jdbc:postgresql://"), login);
    } catch (SQLException e) {
      throw new Sql.Failure(e);
    }
  }

  /** A connection of its own with a transaction open. Closing it rolls back. */
  public Sql begin() {
    return new Sql(connect()).begin();
  }

  public void execute(String sql, @Nullable Object... parameters) {
    try (Sql session = new Sql(connect())) {
      session.execute(sql, parameters);
    }
  }

  /** Every row, each column as text, with SQL's null as "null". */
  public List<List<String>> rows(String sql, @Nullable Object... parameters) {
    try (Sql session = new Sql(connect())) {
      return session.rows(sql, parameters);
    }
  }

  /** The first column of every row. */
  public List<String> column(String sql, @Nullable Object... parameters) {
    return rows(sql, parameters).stream().map(row -> row.get(0)).toList();
  }

  /** The first column of the only row. */
  public String text(String sql, @Nullable Object... parameters) {
    try (Sql session = new Sql(connect())) {
      return session.text(sql, parameters);
    }
  }

  public long number(String sql, @Nullable Object... parameters) {
    return Long.parseLong(text(sql, parameters));
  }

  @Override
  public void close() {
    if (!dropped.getAndSet(true)) {
      onServer("drop database if exists " + name + " with (force)");
    }
  }

  private static void onServer(String sql) {
    try (Sql session = new Sql(connect(TestServer.url()))) {
      session.execute(sql);
    }
  }
}
