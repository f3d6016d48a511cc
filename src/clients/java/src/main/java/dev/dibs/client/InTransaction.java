package dev.dibs.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Tracing;
import dev.dibs.client.wire.Values;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Calls that are part of the application's own transaction, on a connection to the database that
 * Dibs uses. They never commit or roll back. A refusal by Dibs is a {@link DibsException}, and
 * aborts the transaction like any SQL error.
 */
public final class InTransaction {
  /** The fields of a request that SQL takes: each one's argument and its type. */
  private static final Map<String, String> ARGUMENTS =
      Map.ofEntries(
          Map.entry("queue", "queue => ?::text"),
          Map.entry("payload", "payload => ?::text"),
          Map.entry("key", "key => ?::text"),
          Map.entry("delay", "delay => ?::interval"),
          Map.entry("runAt", "run_at => ?::timestamptz"),
          Map.entry("priority", "priority => ?::integer"),
          Map.entry("maxAttempts", "max_attempts => ?::integer"),
          Map.entry("group", "group_name => ?::text"),
          Map.entry("oncePer", "once_per => ?::interval"),
          Map.entry("keyUntil", "key_until => ?::text"),
          Map.entry("replace", "replace => ?::boolean"),
          Map.entry("maxDelay", "max_delay => ?::interval"),
          Map.entry("traceparent", "traceparent => ?::text"));

  private static final Pattern REFUSAL = Pattern.compile("\\b([a-z_]+): (.*)");

  private final Connection connection;
  private final Values values;

  InTransaction(Connection connection, Values values) {
    this.connection = connection;
    this.values = values;
  }

  /** Enqueues a job, and returns its id. SQL has no {@code unique}: give a key. */
  public String enqueue(Enqueue job) throws SQLException {
    ObjectNode request = job.toJson(values::toJson);
    if (!request.hasNonNull("traceparent")) {
      Tracing.traceparent().ifPresent(current -> request.put("traceparent", current));
    }
    List<String> arguments = new ArrayList<>();
    List<String> texts = new ArrayList<>();
    for (Map.Entry<String, JsonNode> field : request.properties()) {
      String name = field.getKey();
      JsonNode value = field.getValue();
      if (value.isNull() || (name.equals("unique") && !value.asBoolean())) {
        continue;
      }
      String argument = ARGUMENTS.get(name);
      if (argument == null) {
        throw new IllegalArgumentException(name + " cannot be used in a transaction");
      }
      arguments.add(argument);
      texts.add(name.equals("payload") ? Json.write(value) : value.asText());
    }
    String sql = "select dibs.enqueue_keyed(" + String.join(", ", arguments) + ")";
    return select(sql, texts.toArray(String[]::new));
  }

  /**
   * Completes the handler's job, so that the transaction's other writes commit exactly once. It
   * throws {@code claim_lost} unless this very call completes the job. Call it first, and commit
   * before the handler returns; if the transaction fails, let the handler throw.
   */
  public void complete(Job<?> job, @Nullable Object result) throws SQLException {
    String json = textOf(result);
    job.underWay().endElsewhere();
    select("select dibs.complete(?::text, ?::text)", job.receipt(), json);
  }

  /**
   * Stores a checkpoint, and returns whether this call made it. Call it first, and do the step's
   * writes only if it did: they then commit once for each name, however often the job runs.
   */
  public boolean checkpoint(Job<?> job, String name, @Nullable Object value) throws SQLException {
    String sql = "select dibs.checkpoint(?::text, ?::text, ?::text)::text";
    return Boolean.parseBoolean(select(sql, job.receipt(), name, textOf(value)));
  }

  private @Nullable String textOf(@Nullable Object value) {
    return value == null ? null : Json.write(values.toJson(value));
  }

  private String select(String sql, @Nullable String... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      try (ResultSet row = statement.executeQuery()) {
        row.next();
        return row.getString(1);
      }
    } catch (SQLException e) {
      // Dibs raises with the SQLSTATE DB and an HTTP status, and a message that starts with a code.
      String state = String.valueOf(e.getSQLState());
      Matcher refusal = REFUSAL.matcher(String.valueOf(e.getMessage()));
      if (!state.matches("DB\\d{3}") || !refusal.find()) {
        throw e;
      }
      DibsException failure =
          new DibsException(
              Integer.parseInt(state.substring(2)), refusal.group(1), refusal.group(2));
      failure.initCause(e);
      throw failure;
    }
  }
}
