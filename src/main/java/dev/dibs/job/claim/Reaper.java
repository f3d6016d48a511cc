package dev.dibs.job.claim;

import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.NoFields;
import dev.dibs.db.Database;
import dev.dibs.db.Sql;
import dev.dibs.job.Wakeups;
import dev.dibs.tick.Duty;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** Times out claims that are past their lease. */
@Singleton
public class Reaper implements Duty {
  /** How many claims were timed out, and whether expired ones are left. */
  public record Reaped(int reaped, boolean more) {}

  private static final String REAP = "select * from dibs.reap($1, $2)";

  private final Database database;
  private final Wakeups wakeups;

  Reaper(Database database, Wakeups wakeups) {
    this.database = database;
    this.wakeups = wakeups;
  }

  @Funq("reap")
  @Requires(Scope.WORK)
  public Uni<Reaped> reap(NoFields request) {
    return reapFor(null, null);
  }

  @Override
  public Uni<Report> runOnce() {
    return run(null, null);
  }

  Uni<Reaped> reapFor(@Nullable String queue, @Nullable String executor) {
    return run(queue, executor).map(report -> new Reaped(report.reaped(), report.more()));
  }

  private Uni<Report> run(@Nullable String queue, @Nullable String executor) {
    return database
        .callOne(REAP, Tuple.of(queue, executor))
        .map(
            row -> {
              int reaped = row.getInteger("reaped");
              if (reaped > 0) {
                wakeups.somethingChanged();
              }
              return Report.of(
                      row.getBoolean("more"), Sql.instant(row.getOffsetDateTime("next_due_at")))
                  .withReaped(reaped);
            });
  }
}
