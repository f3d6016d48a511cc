package dev.dibs.api.auth;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.api.json.Wire;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Who makes a call.
 *
 * @param keyId tells API keys apart without being one
 * @param event identifies the event that carried the call, if it may be delivered again
 * @param gone whether the caller has hung up, so that a waiting claim takes no job for it
 */
public record Caller(
    String keyId, Set<Scope> scopes, @Nullable String event, BooleanSupplier gone) {
  /** For Dibs itself, and for ways in that something else guards. */
  public static final Caller TRUSTED = new Caller("", Set.of(Scope.ADMIN));

  public Caller(String keyId, Set<Scope> scopes) {
    this(keyId, scopes, null, () -> false);
  }

  public void require(Scope scope) {
    if (!scopes.contains(scope) && !scopes.contains(Scope.ADMIN)) {
      throw new Problem(ErrorCode.FORBIDDEN, "this API key lacks the scope " + Wire.nameOf(scope));
    }
  }

  public Caller forEvent(String source, String id) {
    // The length keeps ("ab", "c") apart from ("a", "bc").
    return new Caller(keyId, scopes, Text.sha256(source.length() + ":" + source + id), gone);
  }

  public Caller whoLeavesWhen(BooleanSupplier hungUp) {
    return new Caller(keyId, scopes, event, hungUp);
  }

  /** Stands in for an item's missing key, so that a redelivered event has one effect. */
  public @Nullable String fallbackKey(int itemIndex) {
    return event == null ? null : "event:" + event + ":" + itemIndex;
  }
}
