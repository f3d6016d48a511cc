package dev.dibs.client.loop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.wire.Json;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What to tell the server about a job.
 *
 * @param fields the call's fields, without the receipt
 * @param bytes no less than their size
 * @param ifRefused what to say instead if the server refuses this; null if that ends the worker
 */
public record Outcome(
    Kind kind,
    ObjectNode fields,
    long bytes,
    @Nullable Function<DibsException, Outcome> ifRefused) {
  /** The server keeps no more of an error, and refuses a request of megabytes. */
  private static final int LONGEST_ERROR = 64 << 10;

  /** Each but the last is the name of a function. */
  public enum Kind {
    COMPLETE,
    FAIL,
    RELEASE,
    LOST
  }

  /** Throws IllegalArgumentException if the fields hold what JSON cannot. */
  public static Outcome complete(ObjectNode fields, Function<DibsException, Outcome> ifRefused) {
    long bytes = fields.isEmpty() ? 0 : 3L * Json.write(fields).length();
    return new Outcome(Kind.COMPLETE, fields, bytes, ifRefused);
  }

  public static Outcome fail(String error, boolean retry) {
    String kept = error.substring(0, Math.min(error.length(), LONGEST_ERROR));
    return new Outcome(Kind.FAIL, Json.object().put("error", kept).put("retry", retry), 0, null);
  }

  public static Outcome notStored(@Nullable String reason) {
    return fail("the result could not be stored: " + reason, true);
  }

  public static Outcome release() {
    return new Outcome(Kind.RELEASE, Json.object(), 0, null);
  }

  public static Outcome snooze(Duration delay) {
    return new Outcome(
        Kind.RELEASE,
        Json.object().put("delay", delay.toString()),
        0,
        refusal -> fail("the job could not be snoozed: " + refusal.detail(), true));
  }

  public static Outcome lost() {
    return new Outcome(Kind.LOST, Json.object(), 0, null);
  }

  /** For a job that had begun when it was stopped. The detail follows the cause in its error. */
  public static Outcome stopped(HeldJob job, StopReason reason, String detail) {
    // A release leaves no attempt behind, and a workflow undoes only the steps that have one.
    JsonNode workflow = job.json().path("workflow");
    boolean step = workflow.isObject() && !workflow.path("undo").asBoolean();
    return switch (reason) {
      case CLAIM_LOST -> lost();
      case CANCELLED -> cutShort("the job was cancelled", detail);
      case TIMED_OUT -> cutShort("it ran past its timeout", detail);
      case STOPPING -> step ? cutShort("its worker was stopping", detail) : release();
    };
  }

  public String function() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  public ObjectNode request(HeldJob job) {
    return Json.object().put("receipt", job.receipt()).setAll(fields);
  }

  /** Whether it is a result and no more, as a batch or the reply to a push can carry. */
  public boolean isPlainCompletion() {
    return kind == Kind.COMPLETE && fields.size() == (fields.has("result") ? 1 : 0);
  }

  private static Outcome cutShort(String cause, String detail) {
    return fail(("stopped because " + cause + "\n" + detail).strip(), true);
  }
}
