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
record Route<T>(Type payloadType, Handler<T> handler) {
  /** What a handler did: it returned this result, or threw. */
  private record Ran(@Nullable Object result, @Nullable Throwable thrown) {}

  /** Runs the handler on this thread, which a stop interrupts meanwhile. */
  Outcome run(Attempt attempt, System.Logger log) {
    HeldJob held = attempt.held();
    Job<T> job;
    try {
      job = new Job<>(attempt, payloadOf(attempt));
    } catch (IllegalArgumentException misfit) {
      String error =
          "the payload does not fit " + payloadType.getTypeName() + ": " + misfit.getMessage();
      log.log(Level.WARNING, () -> label(held) + " failed: " + error);
      return Outcome.fail(error, true);
    }
    Ran ran = interruptibly(held, job);
    StopReason reason = held.stopReason();
    Duration snoozedFor = attempt.snoozedFor();
    Throwable thrown = ran.thrown();
    // A handler that returns early because it was asked to has not done its job. Only a cancel
    // leaves the choice to the handler, since it may be too late to leave the work undone.
    if (reason != null && (reason != StopReason.CANCELLED || thrown != null)) {
      return Outcome.stopped(held, reason, thrown == null ? "" : describe(thrown));
    } else if (snoozedFor != null) {
      return Outcome.snooze(snoozedFor);
    } else if (thrown != null) {
      String error = describe(thrown);
      log.log(Level.WARNING, () -> label(held) + " failed: " + error);
      return Outcome.fail(error, !(thrown instanceof PermanentError));
    }
    try {
      return Outcome.complete(
          attempt.completion(ran.result()), refusal -> notStored(held, refusal.detail(), log));
    } catch (RuntimeException | Error unwritable) {
      return notStored(held, unwritable.getMessage(), log);
    }
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // Only a queue of Void or Object has a null payload.
  T payloadOf(Attempt attempt) {
    Object payload = attempt.values().fromJson(attempt.held().json().path("payload"), payloadType);
    if (payload == null && !payloadType.equals(Void.class) && !payloadType.equals(Object.class)) {
      throw new IllegalArgumentException("the job has none");
    }
    return (T) payload;
  }

  private Ran interruptibly(HeldJob held, Job<T> job) {
    held.interruptOnStop(Thread.currentThread());
    try {
      return Tracing.continuing(held.json(), () -> call(job));
    } catch (Throwable thrown) {
      return new Ran(null, thrown);
    } finally {
      held.interruptOnStop(null);
      // The thread goes on to another job, which this interrupt was not meant for.
      Thread.interrupted();
    }
  }

  /** A snooze is no error of the span. */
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

  private static Outcome notStored(HeldJob held, @Nullable String reason, System.Logger log) {
    log.log(Level.WARNING, () -> "the result of " + label(held) + " was not stored: " + reason);
    return Outcome.notStored(reason);
  }

  private static String label(HeldJob held) {
    return "job " + held.id() + " in " + held.queue();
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
