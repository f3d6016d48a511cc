package dev.dibs.testing.process;

import dev.dibs.testing.database.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Two ways to make an instance's clock disagree with its database's. */
public final class WrongClock {
  private static final List<String> FAKETIME_FOLDERS =
      List.of("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib");

  private WrongClock() {}

  /** Moves the instance's clock with libfaketime, or the database's if that is not installed. */
  public static Program instanceAhead(TestDatabase database, Duration by) {
    return FAKETIME_FOLDERS.stream()
        .map(folder -> Path.of(folder, "faketime", "libfaketime.so.1"))
        .filter(Files::exists)
        .findFirst()
        .map(
            library ->
                Program.on(database)
                    .env("LD_PRELOAD", library.toString())
                    .env("FAKETIME", "%+d".formatted(by.toSeconds()))
                    .env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
                    .env("FAKETIME_FORCE_MONOTONIC_FIX", "0"))
        .orElseGet(() -> databaseAhead(database, by.negated()));
  }

  /** Moves the time that a new database reports, by shadowing PostgreSQL's clock functions. */
  public static Program databaseAhead(TestDatabase database, Duration by) {
    database.execute("create schema shifted; grant usage on schema shifted to public");
    for (String clock :
        List.of("clock_timestamp", "statement_timestamp", "transaction_timestamp", "now")) {
      database.execute(
          "create function shifted.%s() returns timestamptz language sql as $$ select pg_catalog.%s() + interval '%d s' $$"
              .formatted(clock, clock, by.toSeconds()));
    }
    database.execute(
        "alter database " + database.name() + " set search_path = public, shifted, pg_catalog");
    return Program.on(database);
  }
}
