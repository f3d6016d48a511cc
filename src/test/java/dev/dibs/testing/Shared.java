package dev.dibs.testing;

import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Two instances on one database, with no keys and DIBS_TICK=off, started once for the whole run.
 * Tests keep apart by using {@link #name}. They must not stop the instances, and since any test may
 * call {@code tick} or {@code reap}, they should assert on their own things, not on totals.
 */
public final class Shared {
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static @Nullable Pair pair;
  private static @Nullable Throwable failure;

  private record Pair(TestDatabase database, List<Instance> instances) {}

  private Shared() {}

  public static Instance a() {
    return instance(0);
  }

  public static Instance b() {
    return instance(1);
  }

  /** The two instances in turn, to spread the callers of a race. */
  public static Instance instance(int caller) {
    return pair().instances().get(caller % 2);
  }

  /** Their database, already migrated. */
  public static TestDatabase database() {
    return pair().database();
  }

  /** A name that no other test uses. */
  public static String name(String prefix) {
    return prefix + "-" + NAMES.incrementAndGet();
  }

  private static synchronized Pair pair() {
    if (failure != null) {
      throw new IllegalStateException("the shared instances did not start", failure);
    }
    if (pair == null) {
      try {
        TestDatabase database = TestDatabase.create();
        Program program = Program.on(database).env("DIBS_TICK", "off");
        List<Instance> instances = List.of(program.launch(), program.launch());
        instances.forEach(Instance::awaitReady);
        pair = new Pair(database, instances);
      } catch (RuntimeException | AssertionError e) {
        failure = e;
        throw e;
      }
    }
    return pair;
  }
}
