package dev.dibs.job.claim;

import dev.dibs.db.Database;
import dev.dibs.db.Sql;
import dev.dibs.tick.Duty;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;

/** Cancels the waiting jobs that have expired, also in queues where nobody claims. */
@Singleton
class Expirer implements Duty {
  private final Database database;

  Expirer(Database database) {
    this.database = database;
  }

  @Override
  public Uni<Report> runOnce() {
    return database
        .callOne("select * from dibs.expire_due()", Tuple.tuple())
        .map(
            row ->
                Report.of(
                    row.getBoolean("more"), Sql.instant(row.getOffsetDateTime("next_due_at"))));
  }
}
