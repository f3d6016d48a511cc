package dev.dibs.moving;

import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.net.URI;
import java.util.Arrays;
import java.util.stream.Collectors;

/** A database on one of {@link Servers}, by its superuser's URL. The role dibs owns it. */
record Database(String url) {
  static final String ROLES_PASSWORD = "the-same-on-both";

  static Database create(String serverUrl, String name, String template) {
    new Database(serverUrl).execute("create database " + name + " owner dibs template " + template);
    return new Database(serverUrl.replaceFirst("/postgres$", "/" + name));
  }

  /** Dibs, with each one's host in its DATABASE_URL. */
  static Program dibsOn(Database... databases) {
    String hosts = Arrays.stream(databases).map(Database::host).collect(Collectors.joining(","));
    return Program.withoutDatabase().env("DATABASE_URL", databases[0].urlOf("dibs", hosts));
  }

  String urlOf(String role) {
    return urlOf(role, host());
  }

  Sql connect() {
    return new Sql(TestDatabase.connect(url));
  }

  Sql connectAs(String role) {
    return new Sql(TestDatabase.connect(urlOf(role)));
  }

  void execute(String statements) {
    try (Sql sql = connect()) {
      sql.execute(statements);
    }
  }

  String text(String query) {
    try (Sql sql = connect()) {
      return sql.text(query);
    }
  }

  boolean acceptsWrites() {
    return text("show transaction_read_only").equals("off");
  }

  private String host() {
    return "127.0.0.1:" + URI.create(url).getPort();
  }

  private String urlOf(String role, String hosts) {
    return "postgres://" + role + ":" + ROLES_PASSWORD + "@" + hosts + URI.create(url).getPath();
  }
}
