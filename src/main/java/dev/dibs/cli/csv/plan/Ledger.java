package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.call.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The server's ledger, as import and export use it. */
public final class Ledger implements Journal {
  private final Client client;

  public Ledger(Client client) {
    this.client = client;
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
