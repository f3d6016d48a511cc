package dev.dibs.api.auth;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.api.json.Wire;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who makes a call.
 *
 * @param keyId tells API keys apart without being one
 * @param prefix starts every name that a team's key reaches; empty for any other caller
 * @param event identifies the event that carried the call, if it may be delivered again
 * @param gone whether the caller has hung up, so that a waiting claim takes no job for it
 * @param traceparent the valid W3C header or event attribute that came with the call
 * @param replyBytes how much of its jobs' text a claim may take, to fit this way in
 * @param undelivered what a way in runs when the reply to a successful call cannot be delivered
 * @param onRequire hears of each scope that the call turns out to need
 */
public record Caller(
    String keyId,
    Set<Scope> scopes,
    String prefix,
    @Nullable String event,
    BooleanSupplier gone,
    @Nullable String traceparent,
    int replyBytes,
    Undelivered undelivered,
    Consumer<Scope> onRequire) {
  /** 5 MiB, less room for the rest of a complete-batch reply. */
  private static final int REPLY_BYTES = (5 << 20) - (256 << 10);

  private static final Pattern TRACEPARENT =
      Pattern.compile(
          "(?!ff|00.{53}-)[0-9a-f]{2}-((?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2})(-.*)?");

  /** For Dibs itself, and for ways in that something else guards. */
  public static final Caller TRUSTED = new Caller("", Set.of(Scope.ADMIN), "");

  public Caller(String keyId, Set<Scope> scopes, String prefix) {
    this(
        keyId,
        scopes,
        prefix,
        null,
        () -> false,
        null,
        REPLY_BYTES,
        Undelivered.IGNORED,
        scope -> {});
  }

  /** Names the API key in logs: the start of its SHA-256. Null for a caller with none. */
  public @Nullable String fingerprint() {
    return keyId.isEmpty() ? null : keyId;
  }

  public void require(Scope scope) {
    onRequire.accept(scope);
    if (scope != Scope.ANY && !scopes.contains(scope) && !scopes.contains(Scope.ADMIN)) {
      String who = keyId.isEmpty() ? "a caller with no API key" : "this API key";
      throw new Problem(ErrorCode.FORBIDDEN, who + " lacks the scope " + Wire.nameOf(scope));
    }
  }

  /** Refuses a team's key something that reaches past names, such as "read metrics". */
  public void requireUnlimited(String action) {
    if (isLimited()) {
      throw new Problem(ErrorCode.FORBIDDEN, "a key that is limited to a prefix cannot " + action);
    }
  }

  /** Whether this is a team's key. */
  public boolean isLimited() {
    return !prefix.isEmpty();
  }

  /** Whether the queue, schedule, workflow or account of this name is open to the caller. */
  public boolean reaches(String name) {
    return name.startsWith(prefix);
  }

  public Caller forEvent(String source, String id) {
    // The length keeps ("ab", "c") apart from ("a", "bc").
    return new Caller(
        keyId,
        scopes,
        prefix,
        Text.sha256(source.length() + ":" + source + id),
        gone,
        traceparent,
        replyBytes,
        undelivered,
        onRequire);
  }

  public Caller whoLeavesWhen(BooleanSupplier hungUp) {
    return new Caller(
        keyId, scopes, prefix, event, hungUp, traceparent, replyBytes, undelivered, onRequire);
  }

  /** One that is not valid is ignored, as W3C Trace Context says. */
  public Caller withTraceparent(String header) {
    Matcher parts = TRACEPARENT.matcher(header.strip());
    if (!parts.matches()) {
      return this;
    }
    // A later version is passed on as the one that Dibs knows.
    String known = "00-" + parts.group(1);
    return new Caller(
        keyId, scopes, prefix, event, gone, known, replyBytes, undelivered, onRequire);
  }

  public Caller withReplyBytes(int bytes) {
    return new Caller(
        keyId, scopes, prefix, event, gone, traceparent, bytes, undelivered, onRequire);
  }

  /** For one call, whose way in will say if the reply is lost. */
  public Caller watchingDelivery() {
    return new Caller(
        keyId, scopes, prefix, event, gone, traceparent, replyBytes, new Undelivered(), onRequire);
  }

  public Caller watchingScopes(Consumer<Scope> watcher) {
    return new Caller(
        keyId, scopes, prefix, event, gone, traceparent, replyBytes, undelivered, watcher);
  }

  /** Stands in for an item's missing key, so that a redelivered event has one effect. */
  public @Nullable String fallbackKey(int itemIndex) {
    return event == null ? null : "event:" + event + ":" + itemIndex;
  }
}
