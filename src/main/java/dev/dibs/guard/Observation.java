package dev.dibs.guard;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The facts that {@code dibs.guard_observe} gathers. Each list has its worst item first. */
record Observation(
    Instant at,
    String role,
    boolean seesAll,
    List<Transaction> transactions,
    List<Prepared> prepared,
    List<LockWait> lockWaits,
    List<Table> tables,
    Connections connections,
    List<Replica> replicas,
    Optional<Durability> durability) {

  /**
   * @param identity null if the session is hidden from this role; {@code open} is then a least
   *     value
   * @param sparedAs what makes it one that is never ended, such as "a migration"
   * @param lockedTable one of Dibs' tables in which it holds locks that a call could wait for
   */
  record Transaction(
      int pid,
      String role,
      String application,
      @Nullable Identity identity,
      @Nullable String waitEvent,
      Duration open,
      boolean holdsVacuum,
      @Nullable String sparedAs,
      @Nullable String lockedTable) {

    boolean isOwn() {
      return application.equals("dibs");
    }
  }

  /** With the pid, these tell a transaction from any later one. They stay as PostgreSQL's text. */
  record Identity(String backendStart, String transactionStart) {}

  record Prepared(String xid, String role, Duration open) {}

  record LockWait(
      int pid, boolean own, Duration waited, List<Integer> blockedBy, @Nullable String table) {}

  /** The name is qualified, and quoted where SQL needs it. */
  record Table(
      String name,
      long dead,
      long live,
      boolean own,
      boolean vacuuming,
      @Nullable Duration sinceVacuum) {}

  record Connections(String limitOf, int used, int allowed) {}

  /** A standby, a slot, or both. {@code snapshotAge} is how long it has held vacuum back. */
  record Replica(
      @Nullable Integer pid,
      @Nullable String standby,
      @Nullable String slot,
      boolean active,
      boolean lost,
      long behindBytes,
      Duration behind,
      boolean hasSnapshot,
      Duration snapshotAge) {}

  static Observation of(JsonObject json) {
    JsonObject connections = json.getJsonObject("connections");
    return new Observation(
        Instant.EPOCH.plus(seconds(json, "observed_at")),
        json.getString("role"),
        json.getBoolean("sees_all"),
        list(json, "transactions", Observation::transaction),
        list(json, "prepared", Observation::prepared),
        list(json, "lock_waits", Observation::lockWait),
        list(json, "tables", Observation::table),
        new Connections(
            connections.getString("limit_of"),
            connections.getInteger("used"),
            connections.getInteger("allowed")),
        list(json, "replicas", Observation::replica),
        // A round that an earlier revision stored has none.
        Optional.ofNullable(json.getJsonObject("durability")).map(Durability::of));
  }

  private static Transaction transaction(JsonObject json) {
    String start = json.getString("xact_start");
    return new Transaction(
        json.getInteger("pid"),
        json.getString("role"),
        json.getString("application"),
        start == null ? null : new Identity(json.getString("backend_start"), start),
        json.getString("wait_event"),
        seconds(json, "open_seconds"),
        json.getBoolean("holds_vacuum"),
        json.getString("spared_as"),
        json.getString("locked_table"));
  }

  private static Prepared prepared(JsonObject json) {
    return new Prepared(
        json.getString("xid"), json.getString("role"), seconds(json, "open_seconds"));
  }

  private static LockWait lockWait(JsonObject json) {
    JsonArray blockers = json.getJsonArray("blocked_by");
    return new LockWait(
        json.getInteger("pid"),
        json.getBoolean("own", false),
        seconds(json, "wait_seconds"),
        IntStream.range(0, blockers.size()).mapToObj(blockers::getInteger).toList(),
        json.getString("table_name"));
  }

  private static Table table(JsonObject json) {
    String sinceVacuum = "vacuumed_seconds_ago";
    return new Table(
        json.getString("table_name"),
        json.getLong("dead"),
        json.getLong("live"),
        json.getBoolean("own"),
        json.getBoolean("vacuuming"),
        json.getValue(sinceVacuum) == null ? null : seconds(json, sinceVacuum));
  }

  private static Replica replica(JsonObject json) {
    return new Replica(
        json.getInteger("pid"),
        json.getString("standby"),
        json.getString("slot"),
        json.getBoolean("active"),
        json.getBoolean("lost"),
        json.getLong("behind_bytes"),
        seconds(json, "behind_seconds"),
        json.getBoolean("has_snapshot"),
        seconds(json, "snapshot_seconds"));
  }

  private static Duration seconds(JsonObject json, String field) {
    return Duration.ofMillis(Math.round(json.getDouble(field) * 1000));
  }

  private static <T> List<T> list(JsonObject json, String field, Function<JsonObject, T> item) {
    JsonArray array = json.getJsonArray(field);
    return IntStream.range(0, array.size()).mapToObj(array::getJsonObject).map(item).toList();
  }
}
