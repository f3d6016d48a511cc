package dev.dibs.job.copies;

import dev.dibs.testing.database.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Seeded queues with every policy, and the enqueues, failures and expiries between comparisons. */
final class RandomWork {
  /** Those whose claims need no lock on the queue, and so can be shared. */
  static final List<String> SHARED = List.of("plain", "newest", "per-executor", "paused");

  static final List<String> LOCKED = List.of("capped", "rated", "grouped", "fifo");

  private final Sql sql;
  private final Random random;
  private int keys;

  record Receipt(String id, String token, boolean held, boolean owned) {}

  RandomWork(Sql sql, Random random) {
    this.sql = sql;
    this.random = random;
    setQueue("newest", "{'job_order': 'newest', 'lease_ms': 700000, 'max_attempts': 2}");
    setQueue("per-executor", "{'executor_concurrency': 2}");
    setQueue("paused", "{'paused': true}");
    setQueue("capped", "{'concurrency': 4}");
    setQueue("rated", "{'rate_count': 12, 'rate_per_ms': 3600000}");
    setQueue("grouped", "{'group_concurrency': 2}");
    setQueue("fifo", "{'fifo': true}");
  }

  String anyQueue() {
    List<String> queues = random.nextInt(3) == 0 ? LOCKED : SHARED;
    return queues.get(random.nextInt(queues.size()));
  }

  /** The value, one time in so many, and otherwise null. */
  <T> @Nullable T oneIn(int times, T value) {
    return random.nextInt(times) == 0 ? value : null;
  }

  void stir(String queue) {
    for (int i = random.nextInt(4); i > 0; i--) {
      enqueue(queue);
    }
    if (random.nextInt(5) == 0) {
      sql.execute(
          """
          select dibs.create_workflow('flow', null, '{"in": 1}', false, null,
            jsonb_build_array(
              jsonb_build_object('name', 'a', 'queue', ?::text, 'payload', '1'),
              jsonb_build_object('name', 'b', 'queue', ?::text, 'payload', '2')),
            '{"{}","{1}"}', '{"{2}","{}"}')
          """,
          queue, anyQueue());
    }
    for (Receipt claim : receipts(1).stream().filter(Receipt::held).toList()) {
      if (random.nextBoolean()) {
        String receipt = claim.id() + "." + claim.token().replace("-", "");
        sql.execute(
            "select dibs.checkpoint(?, ?, '1'::text)", receipt, "step-" + random.nextInt(3));
        sql.execute("update dibs.claim set progress = '50' where job_id = ?", claim.id());
      }
      switch (random.nextInt(8)) {
        case 0, 1 ->
            sql.execute(
                "select dibs.end_attempt(?, ?, 'failed', 'no', ?, 0, false)",
                claim.id(),
                claim.token(),
                random.nextBoolean());
        case 2 -> sql.execute("select dibs.release_job(?, ?, 0)", claim.id(), claim.token());
        case 3 -> sql.execute("select dibs.cancel_job(?)", claim.id());
        case 4 ->
            sql.execute(
                "update dibs.claim set started_at = started_at - interval '1 day',"
                    + " lease_until = lease_until - interval '1 day' where job_id = ?",
                claim.id());
        default ->
            sql.execute(
                "select dibs.retry_jobs(array(select job_id from dibs.ended where queue = ? and state = 'failed'), false)",
                queue);
      }
    }
  }

  /** Mostly of claims that are held; also repeats, those of completed jobs, and made-up ones. */
  List<Receipt> receipts(int count) {
    List<Receipt> held =
        read("select job_id, token, true, owner is not null from dibs.claim order by 1");
    List<Receipt> used =
        read(
            "select job_id, token, false, false from dibs.ended where token is not null order by 1");
    List<Receipt> chosen = new ArrayList<>();
    while (chosen.size() < count) {
      int kind = random.nextInt(12);
      if (kind == 0 && !chosen.isEmpty()) {
        chosen.add(new Receipt(chosen.get(0).id(), chosen.get(0).token(), false, false));
      } else if (kind == 1 && !used.isEmpty()) {
        chosen.add(used.remove(0));
      } else if (held.isEmpty()) {
        chosen.add(new Receipt("0", UUID.randomUUID().toString(), false, false));
      } else if (kind == 2) {
        chosen.add(new Receipt(held.remove(0).id(), UUID.randomUUID().toString(), false, false));
      } else {
        Receipt claim = held.remove(0);
        chosen.add(claim);
        // The order in which a batch starts several workflows' next steps is not promised.
        held.removeIf(other -> claim.owned() && other.owned());
      }
    }
    return chosen;
  }

  private List<Receipt> read(String query) {
    List<Receipt> receipts = new ArrayList<>();
    for (List<String> row : sql.rows(query)) {
      receipts.add(new Receipt(row.get(0), row.get(1), isTrue(row.get(2)), isTrue(row.get(3))));
    }
    Collections.shuffle(receipts, random);
    return receipts;
  }

  private static boolean isTrue(String text) {
    return text.startsWith("t");
  }

  private void enqueue(String queue) {
    // Two of the middle size, or one large one, are more than a claim sends before its commit.
    int size = List.of(70_000, 40_000, 40_000, 10).get(Math.min(3, random.nextInt(15)));
    String key = oneIn(3, "key-" + keys++);
    sql.execute(
        """
        select dibs.enqueue_keyed(?, to_json(repeat('x', ?)), key => ?, delay => ?, priority => ?,
          max_attempts => ?, group_name => ?, once_per => ?, traceparent => ?)
        """,
        queue,
        size + random.nextInt(10),
        key,
        oneIn(10, "1 day"),
        random.nextInt(3) - 1,
        oneIn(3, 1 + random.nextInt(3)),
        oneIn(LOCKED.contains(queue) ? 1 : 3, "group-" + random.nextInt(4)),
        key == null ? null : oneIn(2, "1000 days"),
        oneIn(
            3, "00-0af7651916cd43dd8448eb211c80319c-b7ad6b716920333" + random.nextInt(10) + "-01"));
  }

  private void setQueue(String queue, String changes) {
    sql.execute("select dibs.set_queue(?, ?)", queue, changes.replace('\'', '"'));
  }
}
