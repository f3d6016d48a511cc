package dev.dibs.fault;

import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** How often each mark was posted, by token. A post's unit price marks the job that made it. */
public record Journal(Map<String, Map<Long, Integer>> postsByToken) {
  static Journal read(RetryingClient client, Names names) {
    Map<String, Map<Long, Integer>> posts = new HashMap<>();
    eachPage(
        client,
        "list-transactions",
        obj("account", names.account(), "limit", 1000),
        page -> {
          for (JsonNode post : page.get("transactions")) {
            posts
                .computeIfAbsent(post.get("token").asText(), token -> new HashMap<>())
                .merge(post.get("unitPrice").asLong(), 1, Integer::sum);
          }
        });
    return new Journal(posts);
  }

  public static void eachPage(
      RetryingClient client, String function, ObjectNode request, Consumer<JsonNode> reader) {
    JsonNode cursor;
    do {
      JsonNode page = client.call(function, request);
      reader.accept(page);
      cursor = page.path("cursor");
      request.set("cursor", cursor);
    } while (cursor.isTextual());
  }

  public Map<Long, Integer> posts(String token) {
    return postsByToken.getOrDefault(token, Map.of());
  }

  public int count(String token, long mark) {
    return posts(token).getOrDefault(mark, 0);
  }

  public int total(String token) {
    return posts(token).values().stream().mapToInt(Integer::intValue).sum();
  }
}
