package dev.dibs.trigger.lambda;

import io.quarkus.runtime.annotations.StaticInitSafe;
import io.smallrye.config.common.MapBackedConfigSource;
import java.util.Map;

/** What holds on Lambda whatever the environment says: a frozen process can run no timer. */
@StaticInitSafe
public final class LambdaSettings extends MapBackedConfigSource {
  private static final long serialVersionUID = 1;
  private static final int ABOVE_THE_ENVIRONMENT = 500;

  public LambdaSettings() {
    super(
        "Lambda",
        Map.of("dibs.lambda", "true", "dibs.tick", "off", "quarkus.scheduler.enabled", "false"),
        ABOVE_THE_ENVIRONMENT);
  }
}
