package dev.dibs.api.auth;

import dev.dibs.api.Secrets;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.ConfigMapping;
import java.util.Optional;

/** Who may call. The keys themselves are read through {@link Secrets}. */
@ConfigMapping(prefix = "dibs")
public interface AuthSettings {
  Optional<String> auth();

  /** What callers may do where there are no keys; by default, everything. */
  Optional<String> keylessScopes();

  default boolean isGuardedByGateway() {
    if (!auth().orElse("none").equalsIgnoreCase("none")) {
      throw new ConfigurationException("DIBS_AUTH must be none, or be left unset");
    }
    return auth().isPresent();
  }
}
