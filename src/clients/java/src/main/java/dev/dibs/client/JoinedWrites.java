package dev.dibs.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.InTransaction.Call;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes a client's writes in the application's transaction, with the replies that HTTP gives. */
record JoinedWrites(Transactions transactions, Values values) {
  private static final Pattern READ = Pattern.compile("(get|list|preview|check|verify)-.*");
  private static final Pattern WORD_START = Pattern.compile("_(.)");
  private static final int MONEY_PLACES = 18;

  private static final Map<String, String> TRANSFER_ARGUMENTS =
      Map.of(
          "fromAccount", "p_from_account => ?::text",
          "fromToken", "p_from_token => ?::text",
          "toAccount", "p_to_account => ?::text",
          "toToken", "p_to_token => ?::text",
          "quantity", "p_quantity => ?::numeric",
          "received", "p_received => ?::numeric",
          "date", "p_date => ?::date",
          "key", "p_key => ?::text",
          "memo", "p_memo => ?::text");

  /** Returns null for a read, and where no transaction is open. */
  @Nullable JsonNode call(String function, JsonNode request) {
    if (READ.matcher(function).matches()) {
      return null;
    }
    try (Connection connection = transactions.current()) {
      return connection == null
          ? null
          : write(new InTransaction(connection, values), function, request);
    } catch (SQLException | IllegalArgumentException | DibsException e) {
      throw transactions.failure(function, e);
    }
  }

  void complete(Job<?> job, @Nullable Object result) throws SQLException {
    try (Connection connection = transactions.current()) {
      if (connection == null) {
        throw new IllegalStateException(
            "completeInTransaction needs an open transaction, and a client that joins transactions");
      }
      new InTransaction(connection, values).complete(job, result);
    }
  }

  private static JsonNode write(InTransaction sql, String function, JsonNode request)
      throws SQLException {
    return switch (function) {
      case "enqueue" -> sql.run(InTransaction.enqueueCall(fields(request)));
      case "enqueue-batch" -> batch(sql, request, "jobs", InTransaction::enqueueCall);
      case "post-transaction" -> replyOf(sql.run(InTransaction.postCall(fields(request))));
      case "post-transaction-batch" -> batch(sql, request, "transactions", InTransaction::postCall);
      case "post-transfer" -> replyOf(sql.run(transferCall(fields(request))));
      default -> throw new IllegalArgumentException("only an enqueue or a post can");
    };
  }

  /** Every item is checked before the first is written, so that a batch is whole or absent. */
  private static JsonNode batch(
      InTransaction sql, JsonNode request, String list, Function<ObjectNode, Call> toCall)
      throws SQLException {
    List<Call> calls = new ArrayList<>();
    request.path(list).forEach(item -> calls.add(toCall.apply(fields(item))));
    ObjectNode reply = Json.object();
    ArrayNode replies = reply.putArray(list);
    for (Call call : calls) {
      replies.add(replyOf(sql.run(call)));
    }
    return reply;
  }

  private static Call transferCall(ObjectNode request) {
    for (String end : List.of("from", "to")) {
      request.put(end + "Account", request.path(end).path("account").asText("default"));
      request.put(end + "Token", request.path(end).path("token").textValue());
      request.remove(end);
    }
    return InTransaction.callByName("post_transfer", TRANSFER_ARGUMENTS, request);
  }

  private static ObjectNode fields(JsonNode request) {
    ObjectNode copy = Json.object();
    request.properties().forEach(field -> copy.set(field.getKey(), field.getValue()));
    return copy;
  }

  /** SQL names its columns in snake case, and keeps more places of money than a reply shows. */
  private static ObjectNode replyOf(JsonNode row) {
    ObjectNode reply = Json.object();
    for (Map.Entry<String, JsonNode> column : row.properties()) {
      String name =
          WORD_START
              .matcher(column.getKey().replace("_balance", ""))
              .replaceAll(start -> start.group(1).toUpperCase(Locale.ROOT));
      JsonNode value = column.getValue();
      if (value.isNumber()) {
        BigDecimal exact = new BigDecimal(value.asText());
        BigDecimal shown =
            name.equals("amount") ? exact : exact.setScale(MONEY_PLACES, RoundingMode.HALF_UP);
        reply.put(name, shown.stripTrailingZeros().toPlainString());
      } else {
        reply.set(name, value.isObject() ? replyOf(value) : value);
      }
    }
    return reply;
  }
}
