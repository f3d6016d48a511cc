package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.call.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The server's ledger, as import and export use it. */
public final class Ledger implements Journal {
  private final Client client;

  public Ledger(Client client) {
    this.client = client;
  }

  @Override
  public void forEachAccount(Predicate<String> visitor) {
    ObjectNode request = object("limit", Client.PAGE_SIZE);
    client.forEach("list-accounts", request, "accounts", a -> visitor.test(text(a, "account")));
  }

  @Override
  public List<String> tokensOf(String account) {
    List<String> tokens = new ArrayList<>();
    ObjectNode request = object("account", account, "limit", Client.PAGE_SIZE);
    client.forEach("list-balances", request, "balances", item -> tokens.add(text(item, "token")));
    return tokens;
  }

  @Override
  public void forEachTransaction(
      String account, @Nullable String token, Consumer<JsonNode> visitor) {
    client.forEach(
        "list-transactions",
        object("account", account, "token", token, "limit", Client.PAGE_SIZE),
        "transactions",
        transaction -> {
          visitor.accept(transaction);
          return true;
        });
  }

  /** Whether the server is from before totals, withdrawals, splits and backdating. */
  public boolean isOutdated() {
    try {
      client.callRepeatable("list-gains", object("from", "0001-01-01", "to", "0001-01-01"));
      return false;
    } catch (CallFailure failure) {
      return failure.status() == 404;
    }
  }

  /** A repeat gives the transaction the same values again. */
  public void correct(JsonNode request) {
    client.callRepeatable("correct-transaction", request);
  }

  /** Posts all or none, and returns how many were new. Their keys make it safe to repeat. */
  public int post(List<Trade> trades) {
    ObjectNode request = object("transactions", trades.stream().map(Trade::toRequest).toList());
    int created = 0;
    for (JsonNode reply :
        client.callRepeatable("post-transaction-batch", request).path("transactions")) {
      created += reply.path("created").asBoolean() ? 1 : 0;
    }
    return created;
  }
}
