package dev.dibs.push.exchange;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.Optional;

/** Where this instance may push, and how much at once. */
@ConfigMapping(prefix = "dibs")
public interface PusherSettings {
  Optional<String> pushAllow();

  @WithDefault("32")
  String pushConcurrency();
}
