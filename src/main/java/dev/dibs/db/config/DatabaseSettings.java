package dev.dibs.db.config;

import dev.dibs.api.ServerSettings;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.ConfigMapping;

/** How Dibs uses its database. Each is checked when its first user starts. */
@ConfigMapping(prefix = "dibs")
public interface DatabaseSettings {
  String data();

  String poolSize();

  String statementTimeout();

  String lockTimeout();

  String migrate();

  default int connections() {
    return ServerSettings.count("DIBS_POOL_SIZE", poolSize(), 9999);
  }

  default boolean mayMigrate() {
    if (!migrate().matches("(?i)auto|off")) {
      throw new ConfigurationException("DIBS_MIGRATE must be auto or off");
    }
    return migrate().equalsIgnoreCase("auto");
  }
}
