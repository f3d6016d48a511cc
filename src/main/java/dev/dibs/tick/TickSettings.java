package dev.dibs.tick;

import dev.dibs.api.json.Durations;
import io.smallrye.config.ConfigMapping;
import java.time.Duration;
import java.util.Optional;

/** Whether, and how often, an instance ticks by itself. */
@ConfigMapping(prefix = "dibs")
public interface TickSettings {
  String tick();

  default Optional<Duration> interval() {
    return tick().equalsIgnoreCase("off")
        ? Optional.empty()
        : Optional.of(Durations.setting("DIBS_TICK", tick()));
  }
}
