package dev.dibs.spring;

import dev.dibs.client.Worker.State;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** The worker's health, for either of the packages in which Boot has had its indicators. */
record DibsHealth(String status, Map<String, String> details) {
  static DibsHealth of(DibsWorker worker) {
    State state = worker.state();
    Map<String, String> details = new LinkedHashMap<>();
    details.put("state", state.name().toLowerCase(Locale.ROOT));
    worker.failure().ifPresent(failure -> details.put("error", failure.toString()));
    return new DibsHealth(
        switch (state) {
          case RUNNING -> "UP";
          // A restart would not bring Dibs back, and would drop the results that the worker keeps.
          case NEW, AWAY -> "UNKNOWN";
          case STOPPING, STOPPED -> "OUT_OF_SERVICE";
          case FAILED -> "DOWN";
        },
        details);
  }

  @ConditionalOnClass(HealthIndicator.class)
  @ConditionalOnBooleanProperty(
      name = {"dibs.worker.enabled", "management.health.dibs.enabled"},
      matchIfMissing = true)
  static class Boot3 {
    @Bean
    @ConditionalOnMissingBean(name = "dibsHealthIndicator")
    HealthIndicator dibsHealthIndicator(DibsWorker worker) {
      return () -> {
        DibsHealth health = of(worker);
        return Health.status(health.status()).withDetails(health.details()).build();
      };
    }
  }

  @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
  @ConditionalOnBooleanProperty(
      name = {"dibs.worker.enabled", "management.health.dibs.enabled"},
      matchIfMissing = true)
  static class Boot4 {
    @Bean
    @ConditionalOnMissingBean(name = "dibsHealthIndicator")
    org.springframework.boot.health.contributor.HealthIndicator dibsHealthIndicator(
        DibsWorker worker) {
      return () -> {
        DibsHealth health = of(worker);
        return org.springframework.boot.health.contributor.Health.status(health.status())
            .withDetails(health.details())
            .build();
      };
    }
  }
}
