package dev.dibs.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Ledger;
import dev.dibs.client.api.StopReason;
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
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Calls that are part of the application's own transaction, on a connection to the database that
 * Dibs uses. They never commit or roll back. A refusal by Dibs is a {@link DibsException}, and
 * aborts the transaction like any SQL error.
 */
public final class InTransaction {
  /**
   * A ledger transaction.
   *
   * @param created false if its key had been posted before
   */
  public record Posted(String id, boolean created) {}

  /** A statement and its parameters. */
  record Call(String sql, List<String> texts) {}

  /** The fields of an enqueue that SQL takes: each one's argument and its type. */
  private static final Map<String, String> ENQUEUE_ARGUMENTS =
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
          Map.entry("expiresIn", "expires_in => ?::interval"),
          Map.entry("expiresAt", "expires_at => ?::timestamptz"),
          Map.entry("maxDelay", "max_delay => ?::interval"),
          Map.entry("traceparent", "traceparent => ?::text"));

  private static final Map<String, String> POST_ARGUMENTS =
      Map.ofEntries(
          Map.entry("account", "p_account => ?::text"),
          Map.entry("token", "p_token => ?::text"),
          Map.entry("side", "p_side => ?::text"),
          Map.entry("quantity", "p_quantity => ?::numeric"),
          Map.entry("ratio", "p_ratio => ?::text"),
          Map.entry("unitPrice", "p_unit_price => ?::numeric"),
          Map.entry("localUnitPrice", "p_local_unit_price => ?::numeric"),
          Map.entry("total", "p_total => ?::numeric"),
          Map.entry("localTotal", "p_local_total => ?::numeric"),
          Map.entry("fee", "p_fee => ?::numeric"),
          Map.entry("localFee", "p_local_fee => ?::numeric"),
          Map.entry("currency", "p_currency => ?::text"),
          Map.entry("localCurrency", "p_local_currency => ?::text"),
          Map.entry("date", "p_date => ?::date"),
          Map.entry("key", "p_key => ?::text"),
          Map.entry("memo", "p_memo => ?::text"));

  private static final Pattern REFUSAL = Pattern.compile("\\b([a-z_]+): (.*)");

  private final Connection connection;
  private final Values values;

  InTransaction(Connection connection, Values values) {
    this.connection = connection;
    this.values = values;
  }

  /** Enqueues a job, and returns its id. SQL has no {@code unique}: give a key. */
  public String enqueue(Enqueue job) throws SQLException {
    return run(enqueueCall(job.toJson(values::toJson))).path("id").asText();
  }

  /** Posts a ledger transaction. SQL has no {@code backdate} and no {@code enqueue}. */
  public Posted post(Ledger.Post transaction) throws SQLException {
    JsonNode row = run(postCall(transaction.toJson(values::toJson)));
    return new Posted(row.path("id").asText(), row.path("created").asBoolean());
  }

  /**
   * Runs a handler and {@linkplain #complete completes} its job. The caller must roll back if this
   * throws anything, a checked exception too, and otherwise commit. It also throws for a handler
   * that returns after a stop or a timeout, since that one may have left its work half done. The
   * handler can have no steps, since their values would outlive a rollback.
   */
  public <T> void handle(Job<T> job, Handler<T> handler) throws Exception {
    requireTransaction("handle");
    job.underWay().beTransactional();
    Object result = handler.handle(job);
    StopReason reason = job.stopReason().orElse(null);
    if (job.underWay().snoozedFor() != null) {
      throw new CancellationException("the job is snoozed");
    } else if (reason != null && reason != StopReason.CANCELLED) {
      throw new CancellationException("the handler was cut short: " + reason);
    }
    try {
      complete(job, result);
    } catch (DibsException refusal) {
      // Another attempt would repeat the handler's outside effects, and return as much again.
      throw refusal.status() == 413
          ? new PermanentError("the result could not be stored: " + refusal.getMessage(), refusal)
          : refusal;
    }
  }

  /**
   * Completes the handler's job, so that the transaction's other writes commit exactly once. It
   * throws {@code claim_lost} unless this very call completes the job. Commit before the handler
   * returns: the worker will not complete the job, and fails the attempt if it is still held.
   *
   * @throws IllegalStateException if the connection is in auto-commit mode
   */
  public void complete(Job<?> job, @Nullable Object result) throws SQLException {
    requireTransaction("complete");
    job.underWay().endInOwnTransaction();
    select("select dibs.complete(?::text, ?::text)", job.receipt(), textOf(result));
  }

  /**
   * Stores a checkpoint, and returns whether this call made it. Call it first, and do the step's
   * writes only if it did: they then commit once for each name, however often the job runs.
   *
   * @throws IllegalStateException if the connection is in auto-commit mode
   */
  public boolean checkpoint(Job<?> job, String name, @Nullable Object value) throws SQLException {
    requireTransaction("checkpoint");
    job.underWay().noteOwnCheckpoint(name);
    String sql = "select dibs.checkpoint(?::text, ?::text, ?::text)::text";
    return Boolean.parseBoolean(select(sql, job.receipt(), name, textOf(value)));
  }

  private void requireTransaction(String call) throws SQLException {
    if (connection.getAutoCommit()) {
      throw new IllegalStateException(
          call
              + " needs an open transaction, or it would commit apart from your writes. Call"
              + " setAutoCommit(false) first.");
    }
  }

  static Call enqueueCall(ObjectNode request) {
    if (!request.hasNonNull("traceparent")) {
      Tracing.traceparent().ifPresent(current -> request.put("traceparent", current));
    }
    return callByName("enqueue_text", ENQUEUE_ARGUMENTS, request);
  }

  static Call postCall(ObjectNode request) {
    if (!request.hasNonNull("account")) {
      request.put("account", "default");
    }
    return callByName("post_transaction", POST_ARGUMENTS, request);
  }

  /** Returns the function's row, by its columns' names. */
  JsonNode run(Call call) throws SQLException {
    try {
      return Json.parse(select(call.sql(), call.texts().toArray(String[]::new)));
    } catch (JsonProcessingException e) {
      throw new SQLException("the database answered with something other than JSON", e);
    }
  }

  /** A call with a named argument for each field of the request that is set. */
  static Call callByName(String function, Map<String, String> known, ObjectNode request) {
    List<String> arguments = new ArrayList<>();
    List<String> texts = new ArrayList<>();
    for (Map.Entry<String, JsonNode> field : request.properties()) {
      String name = field.getKey();
      JsonNode value = field.getValue();
      String argument = known.get(name);
      if (argument != null && !value.isNull()) {
        arguments.add(argument);
        texts.add(
            value.isTextual() && !name.equals("payload") ? value.asText() : Json.write(value));
      } else if (!List.of("null", "false", "[]").contains(Json.write(value))) {
        throw new IllegalArgumentException(name + " cannot be used in a transaction");
      }
    }
    String sql = "select to_json(reply)::text from dibs.%s(%s) reply";
    return new Call(sql.formatted(function, String.join(", ", arguments)), texts);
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
