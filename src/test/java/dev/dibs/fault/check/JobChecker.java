package dev.dibs.fault.check;

import dev.dibs.fault.Names;
import dev.dibs.testing.database.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds the jobs in the database against those that were acknowledged. */
public final class JobChecker {
  private static final int PAGE = 100_000;

  /** Straight from the tables: a job in two states at once would look whole through the API. */
  private static final String JOBS =
      """
      select j.id, j.payload, e.state, e.result,
        exists (select from dibs.ready r where r.job_id = j.id)
          or exists (select from dibs.claim c where c.job_id = j.id)
      from dibs.job j left join lateral (select * from dibs.ended e where e.job_id = j.id offset 0) e on true
      where j.queue = ? and j.id > ? and j.id > 0 order by j.id limit ?
      """;

  private final Map<Long, History.Job> unseen;
  private final Map<Long, Long> completingSerials = new HashMap<>();
  private final List<String> found = new ArrayList<>();

  private JobChecker(History history) {
    unseen = new HashMap<>(history.jobs());
    for (Hold hold : history.holds()) {
      if (hold.ending() == Hold.Ending.COMPLETED) {
        completingSerials.put(hold.job(), hold.serial());
      }
    }
  }

  public static List<String> check(History history, Names names, Sql sql) {
    JobChecker checker = new JobChecker(history);
    for (String queue : names.plainQueues()) {
      List<List<String>> page = sql.rows(JOBS, queue, 0L, PAGE);
      while (!page.isEmpty()) {
        page.forEach(row -> checker.checkRow(queue, row));
        page = sql.rows(JOBS, queue, Long.parseLong(page.get(page.size() - 1).get(0)), PAGE);
      }
    }
    checker.unseen.forEach((id, job) -> checker.found.add("lost job: " + id + " " + job));
    return checker.found;
  }

  private void checkRow(String queue, List<String> row) {
    long id = Long.parseLong(row.get(0));
    History.Job stored = new History.Job(queue, Long.parseLong(row.get(1)));
    if (!stored.equals(unseen.remove(id))) {
      found.add("extra job: nobody was told of " + id + " " + stored);
    }
    List<String> expected = List.of("completed", String.valueOf(completingSerials.get(id)), "f");
    if (!row.subList(2, 5).equals(expected)) {
      found.add("wrong ending: job %d has %s, not %s".formatted(id, row.subList(2, 5), expected));
    }
  }
}
