package dev.dibs.job.copies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.database.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Does one thing in two ways from the same state, inside one transaction, and compares the replies
 * and every row of every table. Only the tokens and times that the step itself made may differ.
 */
final class Twice {
  private static final Pattern TOKEN_OR_TIME =
      Pattern.compile("\"(\\w{8}(-\\w{4}){3}-\\w{12}|\\d{4}-\\d\\d-\\d\\dT[^\"]+)\"");

  private final Sql sql;
  private final String everyRow;

  Twice(Sql sql) {
    this.sql = sql;
    everyRow =
        sql.rows("select tablename from pg_tables where schemaname = 'dibs'").stream()
            .map(table -> rowsOf(table.get(0)))
            .collect(Collectors.joining(" union all "));
  }

  /** Each way returns its replies as JSON texts. What the second one did stays. */
  void assertSame(String what, Supplier<List<String>> first, Supplier<List<String>> second) {
    Set<String> older = new HashSet<>();
    tables()
        .forEach(row -> TOKEN_OR_TIME.matcher(row).results().forEach(m -> older.add(m.group())));
    // A rollback does not take back what was drawn from a sequence.
    List<List<String>> sequences =
        sql.rows(
            "select sequencename, coalesce(last_value, start_value), last_value is not null"
                + " from pg_sequences where schemaname = 'dibs'");

    sql.execute("savepoint twice");
    List<String> firstReplies = masked(first.get(), older);
    List<String> firstRows = masked(tables(), older);
    sql.execute("rollback to twice; release twice");
    for (List<String> at : sequences) {
      sql.execute("select setval(?, ?, ?)", "dibs." + at.get(0), at.get(1), at.get(2));
    }
    List<String> secondReplies = masked(second.get(), older);
    List<String> secondRows = masked(tables(), older);

    assertThat(firstReplies).as("replies of %s", what).isEqualTo(secondReplies);
    assertThat(surplus(firstRows, secondRows))
        .as("rows after %s", what)
        .isEqualTo(surplus(secondRows, firstRows));
  }

  /** Some tables record how work was split into calls, so they are compared by what they mean. */
  private static String rowsOf(String table) {
    String rows =
        switch (table) {
          case "lane_change" ->
              "select distinct queue, unnest(lanes) as lane from dibs.lane_change";
          case "rate_log" ->
              "select queue, sum(jobs), max(total_before + jobs) from dibs.rate_log group by 1";
          // Marks are left at random, and must not change what an executor is found to hold.
          case "executor_mark" ->
              "select executor, job_id from (select distinct executor from dibs.claim) e, dibs.held_by(executor)";
          case "claim" ->
              "select to_jsonb(c) - 'place' - 'serial' as c, serial > 0 as has_serial,"
                  + " lease_until - started_at as lease from dibs.claim c";
          // Only to keep large payloads out of each comparison.
          case "job" -> "select to_jsonb(j) - 'payload' as j, md5(payload) from dibs.job j";
          default -> "select * from dibs." + table;
        };
    return "select '%s ' || to_jsonb(t)::text from (%s) t".formatted(table, rows);
  }

  private List<String> tables() {
    return sql.rows(everyRow).stream().map(row -> row.get(0)).toList();
  }

  private static List<String> masked(List<String> texts, Set<String> older) {
    return texts.stream()
        .map(
            text ->
                TOKEN_OR_TIME
                    .matcher(text)
                    .replaceAll(
                        m ->
                            Matcher.quoteReplacement(
                                older.contains(m.group()) ? m.group() : "new")))
        .toList();
  }

  private static List<String> surplus(List<String> rows, List<String> others) {
    List<String> surplus = new ArrayList<>(rows);
    others.forEach(surplus::remove);
    return surplus;
  }
}
