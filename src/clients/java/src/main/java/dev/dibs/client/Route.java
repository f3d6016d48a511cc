package dev.dibs.client;

import dev.dibs.client.api.StopReason;
import dev.dibs.client.loop.HeldJob;
import dev.dibs.client.loop.Outcome;
import dev.dibs.client.wire.Tracing;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.System.Logger.Level;
import java.lang.reflect.Type;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A queue's handler, and how what it returns or throws becomes the outcome of an attempt. */
record Route<T>(Type payloadType, Handler<T> handler, Tracing tracing, System.Logger log) {
  static final String RESULT = "the result";

  /** Causes can form a ring. */
  private static final int MOST_CAUSES = 100;

  /** What a handler did: it returned this result, or threw. */
  private record Ran(@Nullable Object result, @Nullable Throwable thrown) {}

  /** Runs the handler on this thread, which a stop interrupts meanwhile. */
  Outcome run(Attempt attempt) {
    HeldJob held = attempt.held();
    Job<T> job;
    try {
      job = new Job<>(attempt, payloadOf(attempt));
    } catch (IllegalArgumentException misfit) {
      String error =
          "the payload does not fit " + payloadType.getTypeName() + ": " + misfit.getMessage();
      return logged(held, Outcome.fail(error, true));
    } catch (RuntimeException | Error unreadable) {
      return logged(held, failure(unreadable));
    }
    return logged(held, outcomeOf(attempt, interruptibly(held, job)));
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

  private Ran interruptibly(HeldJob held, Job<T> job) {
    held.interruptOnStop(Thread.currentThread());
    try {
      return tracing.continuing(held.json(), () -> call(job));
    } catch (Throwable thrown) {
      return new Ran(null, thrown);
    } finally {
      held.interruptOnStop(null);
      // The thread goes on to another job, which this interrupt was not meant for.
      Thread.interrupted();
    }
  }

  /** A snooze ends the handler by throwing, but is caught here so that the span shows no error. */
  private Ran call(Job<T> job) throws Exception {
    try {
      return new Ran(handler.handle(job), null);
    } catch (RuntimeException thrown) {
      if (job.underWay().snoozedFor() == null) {
        throw thrown;
      }
      return new Ran(null, thrown);
    }
  }

  private Outcome logged(HeldJob held, Outcome outcome) {
    if (outcome.kind() == Outcome.Kind.FAIL && held.stopReason() != StopReason.CANCELLED) {
      String error = outcome.fields().path("error").asText();
      log.log(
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
