package dev.dibs.api;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;

/** What this process is for. */
@ConfigMapping(prefix = "dibs")
public interface ServerSettings {
  /** False while a command, such as migrate, runs the application. */
  @WithDefault("true")
  boolean serving();

  /** Whether the platform freezes the process between calls. */
  @WithDefault("false")
  boolean lambda();

  /** Stops the start, with the setting's name, unless the text is a number from 1 to the most. */
  static int count(String name, String text, int most) {
    if (!text.matches("[1-9]\\d{0,8}") || Integer.parseInt(text) > most) {
      throw new ConfigurationException(name + " must be a whole number from 1 to " + most);
    }
    return Integer.parseInt(text);
  }
}
