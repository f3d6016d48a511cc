package dev.dibs.job.enqueue;

import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.Durations;
import dev.dibs.api.json.Json;
import dev.dibs.db.Sql;
import dev.dibs.job.Wakeups;
import io.vertx.sqlclient.Tuple;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Jobs to add, in the two forms that the SQL takes them in. */
public final class NewJobs {
  /** A request with what its call adds to it. Those of several calls can go in one statement. */
  record Item(EnqueueRequest request, @Nullable String key, @Nullable String callTraceparent) {
    static Item of(EnqueueRequest request, Caller caller, int index) {
      return new Item(request, request.storedKey(caller, index), caller.traceparent());
    }

    @Nullable String traceparent() {
      return request.traceparent() == null ? callTraceparent : request.traceparent();
    }
  }

  private final List<Item> items;

  public NewJobs(List<EnqueueRequest> requests, Caller caller) {
    this(
        IntStream.range(0, requests.size())
            .mapToObj(i -> Item.of(requests.get(i), caller, i))
            .toList());
  }

  NewJobs(List<Item> items) {
    this.items = items;
  }

  /** The parallel arrays of dibs.add_jobs that a caller can fill. */
  Tuple arguments() {
    return Tuple.tuple()
        .addValue(column(String[]::new, EnqueueRequest::queue))
        .addValue(column(String[]::new, job -> Json.textOf(job.payload())))
        .addValue(column(Integer[]::new, EnqueueRequest::priority))
        .addValue(column(Long[]::new, job -> Durations.toMillis(job.delay())))
        .addValue(column(OffsetDateTime[]::new, job -> Sql.timestamp(job.runAt())))
        .addValue(column(Integer[]::new, EnqueueRequest::maxAttempts))
        .addValue(column(String[]::new, EnqueueRequest::group))
        .addValue(Sql.column(items, String[]::new, Item::key))
        .addValue(column(Long[]::new, job -> Durations.toMillis(job.oncePer())))
        .addValue(Sql.column(items, String[]::new, Item::traceparent))
        .addValue(column(String[]::new, EnqueueRequest::storedKeyUntil))
        .addValue(column(Boolean[]::new, EnqueueRequest::replace))
        .addValue(column(Long[]::new, job -> Durations.toMillis(job.maxDelay())));
  }

  /** The rows that dibs.enqueue_rows takes. */
  public List<Map<String, @Nullable Object>> rows() {
    return items.stream().map(NewJobs::row).toList();
  }

  boolean asksToReplace(int index) {
    return Boolean.TRUE.equals(items.get(index).request().replace());
  }

  /** Names the keys that these jobs may have to wait for: the only one, or else one queue's. */
  public @Nullable String contention() {
    List<Item> keyed = items.stream().filter(item -> item.key() != null).toList();
    return keyed.stream()
        .map(item -> item.request().queue())
        .min(Comparator.naturalOrder())
        .map(
            queue ->
                keyed.size() == 1 ? "key " + queue + " " + keyed.get(0).key() : "keys " + queue)
        .orElse(null);
  }

  /** Whether a claim that waits in this instance can take them all, so no other need be told. */
  boolean canBeServedHere(Wakeups wakeups) {
    return items.size() == 1 && wakeups.isAwaited(items.get(0).request().queue());
  }

  /** Tells this instance's waiting claims. Call it after the commit. */
  public void announce(Wakeups wakeups) {
    String previous = null;
    for (Item item : items) {
      EnqueueRequest job = item.request();
      if (job.runAt() != null) {
        wakeups.jumpedAhead(job.queue());
      } else if (!job.queue().equals(previous)) {
        wakeups.workArrived(job.queue());
        previous = job.queue();
      }
    }
  }

  private <V> @Nullable V @Nullable [] column(
      IntFunction<V[]> newArray, Function<EnqueueRequest, @Nullable V> field) {
    return Sql.column(items, newArray, item -> field.apply(item.request()));
  }

  private static Map<String, @Nullable Object> row(Item item) {
    EnqueueRequest job = item.request();
    Map<String, @Nullable Object> row = new HashMap<>();
    row.put("queue", job.queue());
    row.put("payload", Json.textOf(job.payload()));
    row.put("priority", job.priority());
    row.put("delay_ms", Durations.toMillis(job.delay()));
    row.put("run_at", job.runAt() == null ? null : job.runAt().truncatedTo(ChronoUnit.MICROS));
    row.put("max_attempts", job.maxAttempts());
    row.put("group_name", job.group());
    row.put("key", item.key());
    row.put("once_per_ms", Durations.toMillis(job.oncePer()));
    row.put("traceparent", job.traceparent());
    row.put("call_traceparent", item.callTraceparent());
    row.put("key_until", job.storedKeyUntil());
    row.put("replace", job.replace());
    row.put("max_delay_ms", Durations.toMillis(job.maxDelay()));
    row.values().removeIf(Objects::isNull);
    return row;
  }
}
