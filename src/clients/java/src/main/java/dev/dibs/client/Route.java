package dev.dibs.client;

import dev.dibs.client.api.StopReason;
import dev.dibs.client.loop.HeldJob;
import dev.dibs.client.loop.Outcome;
import dev.dibs.client.wire.LogContext;
import dev.dibs.client.wire.Tracing;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.System.Logger.Level;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A queue's handler, and how what it returns or throws becomes the outcomes of attempts. A handler
 * of single jobs is treated as one whose batch is one job.
 */
record Route<T>(Type payloadType, Call<T> handler, boolean takesBatches, Tracing tracing) {
  static final String RESULT = "the result";

  static final System.Logger LOG = System.getLogger("dev.dibs.client");

  /** Causes can form a ring. */
  private static final int MOST_CAUSES = 100;

  /** A call of a handler of either kind. */
  @FunctionalInterface
  interface Call<T> {
    @Nullable Object on(List<Job<T>> jobs) throws Exception;

    /** The same call inside the middleware, whose first is outermost, and in the log context. */
    default Call<T> inside(List<Handler.Middleware> middleware) {
      Call<T> wrapped = this;
      for (int i = middleware.size() - 1; i >= 0; i--) {
        Handler.Middleware layer = middleware.get(i);
        Call<T> next = wrapped;
        wrapped = jobs -> layer.around(jobs.get(0), new Next<>(next, jobs));
      }
      Call<T> all = wrapped;
      return jobs ->
          LogContext.naming(jobs.get(0).underWay().held().json(), () -> all.toTheEnd(jobs));
    }

    /** The call, and after a throw or a snooze the wait for steps that are still under way. */
    private @Nullable Object toTheEnd(List<Job<T>> jobs) throws Exception {
      boolean threw = true;
      try {
        Object result = on(jobs);
        threw =
            result instanceof List<?> results
                && results.stream().anyMatch(Throwable.class::isInstance);
        return result;
      } finally {
        jobs.forEach(job -> job.underWay().end());
        long since = System.nanoTime();
        for (Job<T> job : jobs) {
          if (threw || job.isSnoozed()) {
            job.underWay().awaitOpenSteps(since);
          }
        }
      }
    }
  }

  /**
   * A middleware's {@code next}. A second call is a retry: it replays the steps of the first, and
   * replaces its effects and its snooze.
   */
  private static final class Next<T> implements Callable<@Nullable Object> {
    private final Call<T> inner;
    private final List<Job<T>> jobs;
    private final AtomicBoolean running = new AtomicBoolean();
    private final List<Runnable> takeBacks = new ArrayList<>();

    Next(Call<T> inner, List<Job<T>> jobs) {
      this.inner = inner;
      this.jobs = jobs;
    }

    @Override
    public @Nullable Object call() throws Exception {
      if (!running.compareAndSet(false, true)) {
        throw new IllegalStateException("calls of next overlap: wait for the first");
      }
      takeBacks.forEach(Runnable::run);
      takeBacks.clear();
      List<Supplier<Runnable>> recordings = new ArrayList<>();
      for (Job<T> job : jobs) {
        takeBacks.add(job.underWay()::forgetSnooze);
        recordings.add(job.underWay().recording());
      }
      try {
        return inner.on(jobs);
      } finally {
        for (Supplier<Runnable> recording : recordings) {
          takeBacks.add(recording.get());
        }
        running.set(false);
      }
    }
  }

  /** What a handler did: it returned this result, or threw. */
  record Ran(@Nullable Object result, @Nullable Throwable thrown) {
    /** What that means for one job of a batch. */
    Ran share(int index, int jobs) {
      if (result == null) {
        return this;
      } else if (result instanceof List<?> results && results.size() == jobs) {
        Object own = results.get(index);
        return own instanceof Throwable error ? new Ran(null, error) : new Ran(own, null);
      }
      String got = result instanceof List<?> results ? results.size() + " results" : "no list";
      String error = "the handler returned %s for a batch of %d".formatted(got, jobs);
      return new Ran(null, new IllegalStateException(error));
    }
  }

  Route<T> inside(List<Handler.Middleware> middleware) {
    return new Route<>(payloadType, handler.inside(middleware), takesBatches, tracing);
  }

  /** Runs the handler on this thread, which a stop interrupts. Returns an outcome for each. */
  List<Outcome> run(List<Attempt> attempts) {
    Outcome[] outcomes = new Outcome[attempts.size()];
    List<Job<T>> jobs = new ArrayList<>(outcomes.length);
    for (int i = 0; i < outcomes.length; i++) {
      try {
        jobs.add(new Job<>(attempts.get(i), payloadOf(attempts.get(i))));
      } catch (IllegalArgumentException misfit) {
        String error =
            "the payload does not fit " + payloadType.getTypeName() + ": " + misfit.getMessage();
        outcomes[i] = Outcome.fail(error, true);
      } catch (RuntimeException | Error unreadable) {
        outcomes[i] = failure(unreadable);
      }
    }
    Ran ran = jobs.isEmpty() ? new Ran(null, null) : interruptibly(List.copyOf(jobs));
    for (int i = 0, place = 0; i < outcomes.length; i++) {
      if (outcomes[i] == null) {
        Ran own = takesBatches ? ran.share(place++, jobs.size()) : ran;
        outcomes[i] = outcomeOf(attempts.get(i), own);
      }
      logged(attempts.get(i).held(), outcomes[i]);
    }
    return List.of(outcomes);
  }

  private Outcome outcomeOf(Attempt attempt, Ran ran) {
    HeldJob held = attempt.held();
    StopReason reason = held.stopReason();
    Outcome stepFailure = attempt.stepFailure();
    Duration snoozedFor = attempt.snoozedFor();
    Throwable thrown = ran.thrown();
    // A handler that returns early because it was asked to has not done its job. Only a cancel
    // leaves the choice to the handler, since it may be too late to leave the work undone.
    boolean cutShort = reason != StopReason.CANCELLED || thrown != null;
    if (stepFailure != null && stepFailure.isFinal()) {
      return stepFailure;
    } else if (reason != null && cutShort) {
      return Outcome.stopped(held, reason, thrown == null ? "" : describe(thrown));
    } else if (stepFailure != null) {
      return stepFailure;
    } else if (snoozedFor != null) {
      return Outcome.snooze(snoozedFor);
    } else if (thrown instanceof Job.Snoozed) {
      // Another job of its batch ended the handler, which is no fault of this one.
      return Outcome.snooze(Duration.ZERO);
    } else if (thrown != null) {
      return failure(thrown);
    } else if (held.endsInOwnTransaction()) {
      return Outcome.ownTransaction();
    }
    try {
      return Outcome.complete(
          attempt.completion(ran.result()),
          refusal -> logged(held, Outcome.refused(RESULT, refusal)));
    } catch (RuntimeException | Error unwritable) {
      return isOutOfSharedMemory(unwritable)
          ? failure(unwritable)
          : Outcome.notStored(RESULT, unwritable.getMessage());
    }
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // Only a queue of Void or Object has a null payload.
  private T payloadOf(Attempt attempt) {
    Object payload = attempt.values().fromJson(attempt.held().json().path("payload"), payloadType);
    if (payload == null && !payloadType.equals(Void.class) && !payloadType.equals(Object.class)) {
      throw new IllegalArgumentException("the job has none");
    }
    return (T) payload;
  }

  /** One job's cancel must not fail the rest of its batch, so the interrupt waits for them all. */
  private Ran interruptibly(List<Job<T>> jobs) {
    Thread thread = Thread.currentThread();
    Runnable interrupt =
        () -> {
          if (jobs.stream().allMatch(job -> job.stopReason().isPresent())) {
            thread.interrupt();
          }
        };
    try {
      jobs.forEach(job -> job.underWay().held().onStop(interrupt));
      return tracing.continuing(jobs.get(0).underWay().held().json(), () -> call(jobs));
    } catch (Throwable thrown) {
      return new Ran(null, thrown);
    } finally {
      for (int i = 0; i < jobs.size(); i++) {
        jobs.get(i).underWay().held().onStop(null);
      }
      // The thread goes on to another job, which this interrupt was not meant for.
      Thread.interrupted();
    }
  }

  /** A snooze ends the handler by throwing, but is caught here so that the span shows no error. */
  private Ran call(List<Job<T>> jobs) throws Exception {
    try {
      return new Ran(handler.on(jobs), null);
    } catch (RuntimeException thrown) {
      if (!(thrown instanceof Job.Snoozed) && !jobs.stream().allMatch(Job::isSnoozed)) {
        throw thrown;
      }
      return new Ran(null, thrown);
    }
  }

  private static Outcome logged(HeldJob held, Outcome outcome) {
    if (outcome.kind() == Outcome.Kind.FAIL && held.stopReason() != StopReason.CANCELLED) {
      String error = outcome.fields().path("error").asText();
      LOG.log(
          Level.WARNING, () -> "job " + held.id() + " in " + held.queue() + " failed: " + error);
    }
    return outcome;
  }

  private static Outcome failure(Throwable thrown) {
    if (thrown instanceof PermanentError permanent) {
      return Outcome.fail(describe(thrown), false).flag("noEffect", permanent.hadNoEffect());
    }
    return Outcome.fail(describe(thrown), true).flag("crashed", isOutOfSharedMemory(thrown));
  }

  /** Another job may have filled the heap. An array that no heap could hold is this job's fault. */
  private static boolean isOutOfSharedMemory(Throwable thrown) {
    Throwable cause = thrown;
    for (int i = 0; cause != null && i < MOST_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError) {
        return !String.valueOf(cause.getMessage()).matches("Requ(ested|ired) .*");
      }
    }
    return false;
  }

  private static String describe(Throwable thrown) {
    StringWriter text = new StringWriter();
    try {
      thrown.printStackTrace(new PrintWriter(text));
      return text.toString().strip();
    } catch (RuntimeException | StackOverflowError unprintable) {
      return thrown.getClass().getName() + ", whose message could not be read";
    }
  }
}
