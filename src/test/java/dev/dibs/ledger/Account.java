package dev.dibs.ledger;

import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One test's own account, and short ways to call the ledger about it. */
public record Account(Client server, String name) {
  public static Account fresh() {
    return new Account(Shared.a(), Shared.name("account"));
  }

  /** A request about this account. */
  public ObjectNode request(@Nullable Object... namesAndValues) {
    return obj(namesAndValues).put("account", name);
  }

  /** A post written as "buy 2 BTC at 400", with any further fields. */
  public ObjectNode trade(String words, @Nullable Object... more) {
    String[] word = words.split(" ", -1);
    return request("side", word[0], "quantity", word[1], "token", word[2], "unitPrice", word[4])
        .setAll(obj(more));
  }

  public Reply send(String words, @Nullable Object... more) {
    return server.send("post-transaction", trade(words, more));
  }

  /** Posts, and returns the transaction's id. */
  public String post(String words, @Nullable Object... more) {
    return text(send(words, more).ok(), "id");
  }

  /** A transfer between two of this account's tokens, written as "2 OLD to NEW". */
  public Reply transfer(String words, @Nullable Object... more) {
    String[] word = words.split(" ", -1);
    ObjectNode request = obj("from", request("token", word[1]), "to", request("token", word[3]));
    return server.send(
        "post-transfer", request.put("quantity", word[0]).<ObjectNode>setAll(obj(more)));
  }

  public Reply correct(String id, @Nullable Object... changes) {
    ObjectNode request = obj("id", id, "reason", "a typing mistake");
    request.setAll(obj(changes));
    return server.send("correct-transaction", request);
  }

  public JsonNode balance(String token) {
    return server.call("get-balance", request("token", token));
  }

  public String amount(String token) {
    return text(balance(token), "amount");
  }

  public List<JsonNode> snapshots(String token) {
    return all("list-snapshots", "balances", request("token", token));
  }

  public List<JsonNode> transactions() {
    return all("list-transactions", "transactions", request());
  }

  public List<JsonNode> mismatches() {
    return all("verify-ledger", "mismatches", request());
  }

  /** The items of every page. */
  public List<JsonNode> all(String function, String field, ObjectNode request) {
    List<JsonNode> items = new ArrayList<>();
    ObjectNode next = request.deepCopy();
    do {
      JsonNode page = server.call(function, next);
      items.addAll(list(page.required(field)));
      next.set("cursor", page.required("cursor"));
    } while (!next.required("cursor").isNull());
    return items;
  }

  /** Asserts fields written as "amount 0, cost 0". */
  public static void assertFields(JsonNode object, String expected) {
    for (String pair : expected.split(", ", -1)) {
      String[] fieldAndValue = pair.split(" ", 2);
      assertThat(text(object, fieldAndValue[0]))
          .as("%s of %s", fieldAndValue[0], object)
          .isEqualTo(fieldAndValue[1]);
    }
  }
}
