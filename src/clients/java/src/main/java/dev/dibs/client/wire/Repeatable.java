// Generated from the OpenAPI document by `src/openapi/generate`. Do not edit.
package dev.dibs.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which calls have their effect once, however often they are made. */
public final class Repeatable {
  /**
   * What a request must be like.
   *
   * @param each the field whose records the rule is about, or empty for the request itself
   * @param needs the fields of which one must be given
   * @param unless what may not be given, each as {@code field=value}
   */
  private record Rule(String each, List<String> needs, List<String> unless) {
    boolean allows(JsonNode record) {
      return (needs.isEmpty() || needs.stream().anyMatch(field -> isGiven(record.path(field))))
          && unless.stream().noneMatch(setting -> has(record, setting.split("=", 2)));
    }
  }

  private static final Map<String, Rule> RULES = new HashMap<>();

  static {
    add("cancel-job", "", "", "");
    add("cancel-workflow", "", "", "");
    add("check-database", "", "", "");
    add("checkpoint", "", "", "");
    add("claim", "", "requestId", "");
    add("complete", "next", "requestId", "");
    add("complete-batch", "next", "requestId", "");
    add("enqueue", "", "key unique oncePer", "replace=true keyUntil=started keyUntil=ended");
    add(
        "enqueue-batch",
        "jobs",
        "key unique oncePer",
        "replace=true keyUntil=started keyUntil=ended");
    add("fail", "", "", "");
    add("fail-batch", "", "", "");
    add("get-activity", "", "", "");
    add("get-balance", "", "", "");
    add("get-job", "", "", "");
    add("get-key", "", "", "");
    add("get-queue", "", "", "");
    add("get-schedule", "", "", "");
    add("get-workflow", "", "", "");
    add("heartbeat", "", "", "");
    add("list-accounts", "", "", "");
    add("list-balances", "", "", "");
    add("list-executors", "", "", "");
    add("list-gains", "", "", "");
    add("list-jobs", "", "", "");
    add("list-queues", "", "", "");
    add("list-schedules", "", "", "");
    add("list-snapshots", "", "", "");
    add("list-transactions", "", "", "");
    add("list-workflows", "", "", "");
    add("pause-schedule", "", "", "");
    add("post-transaction", "", "key", "");
    add("post-transaction-batch", "transactions", "key", "");
    add("post-transfer", "", "key", "");
    add("preview-schedule", "", "", "");
    add("reap", "", "", "");
    add("resume-schedule", "", "", "");
    add("set-progress", "", "", "");
    add("set-queue", "", "", "");
    add("set-schedule", "", "", "");
    add("set-schedules", "", "", "");
    add("signal-workflow", "", "", "");
    add("start-workflow", "", "key", "");
    add("tick", "", "", "");
    add("verify-ledger", "", "", "");
  }

  private Repeatable() {}

  public static boolean test(String function, JsonNode request) {
    Rule rule = RULES.get(function);
    if (rule == null) {
      return false;
    }
    JsonNode subject = rule.each().isEmpty() ? request : request.path(rule.each());
    for (JsonNode record : subject.isObject() ? List.of(subject) : subject) {
      if (!rule.allows(record)) {
        return false;
      }
    }
    return true;
  }

  private static void add(String function, String each, String needs, String unless) {
    RULES.put(function, new Rule(each, words(needs), words(unless)));
  }

  private static List<String> words(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split(" "));
  }

  private static boolean isGiven(JsonNode value) {
    return value.isBoolean() ? value.booleanValue() : !value.isMissingNode() && !value.isNull();
  }

  private static boolean has(JsonNode record, String[] fieldAndValue) {
    return record.path(fieldAndValue[0]).asText().equalsIgnoreCase(fieldAndValue[1]);
  }
}
