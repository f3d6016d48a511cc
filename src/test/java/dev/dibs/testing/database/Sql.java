package dev.dibs.testing.database;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One JDBC connection, without the checked exceptions. */
public record Sql(Connection connection) implements AutoCloseable {
  /** What the database refused, with its message. */
  public static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final String sqlState;

    Failure(SQLException cause) {
      super(cause.getMessage(), cause);
      sqlState = String.valueOf(cause.getSQLState());
    }

    public String sqlState() {
      return sqlState;
    }
  }

  private interface Step {
    void run() throws SQLException;
  }

  public Sql begin() {
    unchecked(() -> connection.setAutoCommit(false));
    return this;
  }

  public void commit() {
    unchecked(connection::commit);
  }

  public void rollback() {
    unchecked(connection::rollback);
  }

  public void execute(String sql, @Nullable Object... parameters) {
    rows(sql, parameters);
  }

  /** Every row, each column as text, with SQL's null as "null". */
  public List<List<String>> rows(String sql, @Nullable Object... parameters) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      return statement.execute() ? read(statement.getResultSet()) : List.of();
    } catch (SQLException e) {
      throw new Failure(e);
    }
  }

  /** The first column of the only row. */
  public String text(String sql, @Nullable Object... parameters) {
    List<List<String>> rows = rows(sql, parameters);
    if (rows.size() != 1) {
      throw new AssertionError("expected one row but got " + rows.size() + " from " + sql);
    }
    return rows.get(0).get(0);
  }

  public long number(String sql, @Nullable Object... parameters) {
    return Long.parseLong(text(sql, parameters));
  }

  @Override
  public void close() {
    unchecked(connection::close);
  }

  private static List<List<String>> read(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        row.add(Objects.toString(result.getString(i)));
      }
      rows.add(row);
    }
    return rows;
  }

  private static void unchecked(Step step) {
    try {
      step.run();
    } catch (SQLException e) {
      throw new Failure(e);
    }
  }
}
