package dev.dibs.upgrade;

import dev.dibs.environment.Environment;
import dev.dibs.environment.Login;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * What the build of a released revision stored and answered, and what the last one offered.
 * src/test/tools/freeze-release.py recorded it from that build. It is never edited to make a test
 * pass.
 */
record Released(int revision) {
  private static final Path FOLDER = Path.of("src/test/resources/released").toAbsolutePath();

  static String offered(String file) {
    return read(FOLDER.resolve("interface").resolve(file));
  }

  static List<String> offeredLines(String file) {
    return offered(file).lines().filter(line -> !line.startsWith("#")).toList();
  }

  Path path(String file) {
    return FOLDER.resolve(Integer.toString(revision)).resolve(file);
  }

  List<String> lines(String file) {
    return read(path(file)).lines().toList();
  }

  private static String read(Path file) {
    try {
      return Scripts.read(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A copy of its database, owned by the role that instances connect as. */
  TestDatabase database() throws SQLException {
    TestDatabase database = TestDatabase.create();
    try (Sql session = new Sql(database.connect())) {
      session.execute("create schema if not exists dibs");
      Connection connection = session.connection();
      try (Statement statement = connection.createStatement()) {
        if (Environment.asOwner()) {
          statement.execute("set role " + Environment.ownerOf(Login.parse(database.url())).user());
        }
        statement.setEscapeProcessing(false);
        statement.execute(read(path("database.sql")));
      }
    }
    return database;
  }
}
