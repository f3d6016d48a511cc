package dev.dibs.team;

import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.NoFields;
import io.quarkus.funqy.Context;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** get-key. */
@Singleton
public class GetKeyFunction {
  /** What the caller's key allows. */
  public record Key(List<Scope> scopes, @Nullable String prefix, @Nullable String fingerprint) {}

  @Funq("get-key")
  @Requires(Scope.ANY)
  public Uni<Key> get(NoFields request, @Context Caller caller) {
    return Uni.createFrom()
        .item(
            new Key(
                caller.scopes().stream().sorted().toList(),
                caller.isLimited() ? caller.prefix() : null,
                caller.fingerprint()));
  }
}
