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
 * What the build of revision 1 stored, answered and offered. src/test/tools/freeze-release.py
 * recorded it from that build. It is never edited to make a test pass.
 */
final class Released {
  static final Path FOLDER = Path.of("src/test/resources/released").toAbsolutePath();

  private Released() {}

  static String text(String file) {
    try {
      return Scripts.read(FOLDER.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<String> lines(String file) {
    return text(file).lines().filter(line -> !line.startsWith("#")).toList();
  }

  /** A copy of its database, owned by the role that instances connect as. */
  static TestDatabase database() throws SQLException {
    TestDatabase database = TestDatabase.create();
    try (Sql session = new Sql(database.connect())) {
      session.execute("create schema if not exists dibs");
      Connection connection = session.connection();
      try (Statement statement = connection.createStatement()) {
        if (Environment.asOwner()) {
          statement.execute("set role " + Environment.ownerOf(Login.parse(database.url())).user());
        }
        statement.setEscapeProcessing(false);
        statement.execute(text("database.sql"));
      }
    }
    return database;
  }
}
