package dev.dibs.fault.check;

import static dev.dibs.testing.Trees.obj;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.fault.Journal;
import dev.dibs.fault.Names;
import dev.dibs.fault.RetryingClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Checks that each job's post and follow-up count once, and that the balances say the same. */
public final class LedgerChecker {
  private LedgerChecker() {}

  public static List<String> check(
      History history, Names names, Journal journal, RetryingClient client) {
    List<String> found = new ArrayList<>();
    Map<Long, Long> followUps =
        history.jobs().values().stream()
            .filter(job -> job.queue().equals(names.mail()))
            .collect(groupingBy(History.Job::payload, counting()));
    List<History.Job> paying =
        history.jobs().values().stream()
            .filter(job -> job.queue().equals(names.paid()) || job.queue().equals(names.stalled()))
            .toList();
    for (History.Job job : paying) {
      int posts = journal.count(Names.PAID_TOKEN, job.payload());
      long mails = followUps.getOrDefault(job.payload(), 0L);
      if (posts != 1 || mails != 1) {
        found.add("wrong effects: %s has %d posts and %d follow-ups".formatted(job, posts, mails));
      }
    }
    if (journal.posts(Names.PAID_TOKEN).size() > paying.size()) {
      found.add("wrong effects: the journal has posts of no job");
    }

    for (String token : journal.postsByToken().keySet()) {
      long cost =
          journal.posts(token).entrySet().stream()
              .mapToLong(it -> it.getKey() * it.getValue())
              .sum();
      JsonNode balance =
          client.call("get-balance", obj("account", names.account(), "token", token));
      if (!balance.get("amount").asText().equals(Integer.toString(journal.total(token)))
          || !balance.get("cost").asText().equals(Long.toString(cost))) {
        found.add(
            "wrong balance: %d posts for %d gave %s"
                .formatted(journal.total(token), cost, balance));
      }
    }
    Journal.eachPage(
        client,
        "verify-ledger",
        obj("account", names.account()),
        page -> page.get("mismatches").forEach(it -> found.add("wrong balance: " + it)));
    return found;
  }
}
