package dev.dibs.job.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;

/** Follows the cursor of cancel-jobs or retry-failed. */
final class Pages {
  private Pages() {}

  /** How many jobs the calls changed together. */
  static int total(Client server, String function, ObjectNode request) {
    int total = 0;
    JsonNode page;
    do {
      page = server.call(function, request);
      total += page.get(function.equals("cancel-jobs") ? "cancelled" : "retried").asInt();
      request.set("cursor", page.get("cursor"));
    } while (page.hasNonNull("cursor"));
    return total;
  }
}
