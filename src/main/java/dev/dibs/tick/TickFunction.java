package dev.dibs.tick;

import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.NoFields;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.List;

/** Runs every feature's duty once. */
@Singleton
public class TickFunction {
  private final Instance<Duty> duties;

  TickFunction(Instance<Duty> duties) {
    this.duties = duties;
  }

  /** The duties run side by side, so that one that is stuck or fails holds up no other. */
  @Funq("tick")
  @Requires(Scope.WORK)
  public Uni<Duty.Report> tick(NoFields request) {
    List<Uni<Duty.Report>> runs =
        duties.stream().map(duty -> Uni.createFrom().<Duty.Report>deferred(duty::runOnce)).toList();
    return Uni.join()
        .all(runs)
        .andCollectFailures()
        .map(reports -> reports.stream().reduce(Duty.Report.NOTHING, Duty.Report::plus));
  }
}
