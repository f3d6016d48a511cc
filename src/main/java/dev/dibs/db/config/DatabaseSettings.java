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

  String listen();

  default int connections() {
    return ServerSettings.count("DIBS_POOL_SIZE", poolSize(), 9999);
  }

  default boolean mayMigrate() {
    return isAuto("DIBS_MIGRATE", migrate());
  }

  default boolean mayListen() {
    return isAuto("DIBS_LISTEN", listen());
  }

  private static boolean isAuto(String name, String value) {
    if (!value.matches("(?i)auto|off")) {
      throw new ConfigurationException(name + " must be auto or off");
    }
    return value.equalsIgnoreCase("auto");
  }
}
