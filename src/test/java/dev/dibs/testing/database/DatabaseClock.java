package dev.dibs.testing.database;

import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;

/** The database's time, which is the only time that Dibs goes by. */
public record DatabaseClock(TestDatabase database) {
  public static DatabaseClock shared() {
    return new DatabaseClock(Shared.database());
  }

  public static Instant instant(JsonNode object, String field) {
    return Instant.parse(text(object, field));
  }

  public Instant now() {
    long micros = database.number("select (extract(epoch from clock_timestamp()) * 1e6)::bigint");
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  public void awaitPast(Instant instant) {
    eventually().until(() -> now().isAfter(instant.plusMillis(1)));
  }

  public void awaitExpiry(JsonNode claimedJob) {
    awaitPast(instant(claimedJob, "leaseUntil"));
  }

  /** Asserts that a field of the call's reply is the time of the call plus the duration. */
  public JsonNode assertAhead(Duration duration, String field, Supplier<JsonNode> call) {
    Instant before = now().truncatedTo(ChronoUnit.MILLIS);
    JsonNode reply = call.get();
    assertThat(instant(reply, field).minus(duration)).as(field).isBetween(before, now());
    return reply;
  }
}
