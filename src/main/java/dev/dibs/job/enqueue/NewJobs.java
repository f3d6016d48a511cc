package dev.dibs.job.enqueue;

import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.Durations;
import dev.dibs.api.json.Json;
import dev.dibs.db.Sql;
import dev.dibs.job.Wakeups;
import io.vertx.sqlclient.Tuple;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Jobs as the nine parallel arrays that dibs.enqueue_jobs starts with. */
public record NewJobs(List<EnqueueRequest> requests, Caller caller) {
  /** Adds the arrays to a call's arguments. With no jobs they are all null. */
  public Tuple addTo(Tuple arguments) {
    List<Integer> indexes = IntStream.range(0, requests.size()).boxed().toList();
    return arguments
        .addValue(Sql.column(requests, String[]::new, EnqueueRequest::queue))
        .addValue(Sql.column(requests, String[]::new, job -> Json.textOf(job.payload())))
        .addValue(Sql.column(requests, Integer[]::new, EnqueueRequest::priority))
        .addValue(Sql.column(requests, Long[]::new, job -> Durations.toMillis(job.delay())))
        .addValue(Sql.column(requests, OffsetDateTime[]::new, job -> Sql.timestamp(job.runAt())))
        .addValue(Sql.column(requests, Integer[]::new, EnqueueRequest::maxAttempts))
        .addValue(Sql.column(requests, String[]::new, EnqueueRequest::group))
        .addValue(Sql.column(indexes, String[]::new, i -> requests.get(i).storedKey(caller, i)))
        .addValue(Sql.column(requests, Long[]::new, job -> Durations.toMillis(job.oncePer())));
  }

  /** The same as the rows that dibs.enqueue_rows takes. */
  public List<Map<String, @Nullable Object>> rows() {
    return IntStream.range(0, requests.size()).mapToObj(this::row).toList();
  }

  private Map<String, @Nullable Object> row(int index) {
    EnqueueRequest job = requests.get(index);
    Map<String, @Nullable Object> row = new HashMap<>();
    row.put("queue", job.queue());
    row.put("payload", Json.textOf(job.payload()));
    row.put("priority", job.priority());
    row.put("delay_ms", Durations.toMillis(job.delay()));
    row.put("run_at", job.runAt() == null ? null : job.runAt().truncatedTo(ChronoUnit.MICROS));
    row.put("max_attempts", job.maxAttempts());
    row.put("group_name", job.group());
    row.put("key", job.storedKey(caller, index));
    row.put("once_per_ms", Durations.toMillis(job.oncePer()));
    return row;
  }

  /** Tells this instance's waiting claims. Call it after the commit. */
  public void announce(Wakeups wakeups) {
    String previous = null;
    for (EnqueueRequest job : requests) {
      if (job.runAt() != null) {
        wakeups.jumpedAhead(job.queue());
      } else if (!job.queue().equals(previous)) {
        wakeups.workArrived(job.queue());
        previous = job.queue();
      }
    }
  }
}
