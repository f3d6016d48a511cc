package dev.dibs.fault.work;

import dev.dibs.fault.Journal;
import dev.dibs.testing.database.Sql;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One feature under the faults: the work that it makes, its workers, and its own checks. */
public interface Workload {
  /** Makes one round's work, beside the round's fault. */
  void produce(Random random, BooleanSupplier faultLasts);

  /** Each is one thread's turn, which is taken again until the run ends. */
  List<Consumer<Random>> turns();

  /** Every violation, each starting with its kind. The run has been drained. */
  List<String> check(Sql sql, Journal journal);

  /** Ends the workers that it runs by itself. */
  default void stop() {}
}
