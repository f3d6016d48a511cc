package dev.dibs.ledger;

import static dev.dibs.ledger.Account.assertFields;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** A position of 100,000 transactions. Work is counted in rows read, so load cannot sway it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LongHistoryIT {
  private static final String POST =
      "select id from dibs.post_transaction('a', ?, 'buy', 1, 1, 1, p_key => ?)";

  private final TestDatabase database = TestDatabase.create();
  private final Instance instance =
      Instance.start(database, "DIBS_TICK", "off", "DIBS_STATEMENT_TIMEOUT", "60s");
  private final Account account = new Account(instance, "a");
  private final Sql plannedWhenEmpty = new Sql(database.connect());

  @BeforeAll
  void planOnEmptyTablesAndThenFillThem() {
    for (String table : new String[] {"position", "transaction", "correction", "balance"}) {
      database.execute("alter table dibs." + table + " set (autovacuum_enabled = false)");
      database.execute("vacuum analyze dibs." + table);
    }
    for (int i = 0; i < 20; i++) {
      plannedWhenEmpty.execute(POST, "SMALL", "k" + i / 2);
    }
    database.execute(
        """
        insert into dibs.transaction (account, token, side, quantity, unit_price, local_unit_price, date, key)
        select 'a', 'LONG', case when n % 3 = 0 then 'sell' else 'buy' end, 1, n % 97, n % 89,
          date '2020-01-01' + least(n, 500), 'k' || n
        from generate_series(1, 100002) n
        union all
        select 'a', 'T' || n, 'buy', 1, 1, 1, null, null from generate_series(1, 500) n
        """);
  }

  @AfterAll
  void stop() {
    plannedWhenEmpty.close();
    instance.close();
    database.close();
  }

  @Test
  void aPostAndItsRepeatReadAFewRowsHoweverLongTheHistory() {
    assertThat(
            rowsRead(
                () -> {
                  for (String token : new String[] {"LONG", "T500", "NEW"}) {
                    plannedWhenEmpty.execute(POST, token, "new day");
                    plannedWhenEmpty.execute(POST, token, "same day");
                    plannedWhenEmpty.execute(POST, token, "same day");
                  }
                }))
        .isBetween(9L, 100L);
  }

  @Test
  void aCorrectionNearTheEndOfALongDayReadsOnlyFromTheLastCheckpoint() {
    String correct = "select dibs.correct_transaction(?::bigint, 'r', p_fee => 1)";
    String id = idAt(99_990);
    assertThat(rowsRead(() -> plannedWhenEmpty.execute(correct, id))).isBetween(12L, 1100L);
  }

  @Test
  void aCorrectionReachesAHundredThousandTransactionsBackAndNoFurther() {
    assertThat(account.amount("LONG")).isEqualTo("33334");
    account.correct(idAt(1), "quantity", 2).assertInvalid("id", "100000");
    account
        .send(
            "buy 1 LONG at 1",
            "localUnitPrice",
            1,
            "date",
            "2020-01-02",
            "backdate",
            true,
            "reason",
            "r")
        .assertInvalid("date", "100000");
    assertFields(account.correct(idAt(2), "quantity", 2).ok().required("balance"), "amount 33335");
    assertThat(account.mismatches()).isEmpty();
  }

  private String idAt(int place) {
    return database.text(
        "select id from dibs.transaction where account = 'a' and token = 'LONG' and place = ?",
        place);
  }

  /** Runs the work in a transaction that is rolled back. */
  private long rowsRead(Runnable work) {
    String total =
        "select sum(seq_tup_read + idx_tup_fetch) from pg_stat_xact_user_tables"
            + " where schemaname = 'dibs'";
    plannedWhenEmpty.begin();
    try {
      long before = plannedWhenEmpty.number(total);
      work.run();
      return plannedWhenEmpty.number(total) - before;
    } finally {
      plannedWhenEmpty.rollback();
    }
  }
}
