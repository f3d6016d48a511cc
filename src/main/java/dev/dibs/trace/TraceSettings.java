package dev.dibs.trace;

import java.util.Map;

/** Switches tracing on by OpenTelemetry's own variables. application.properties maps the rest. */
public final class TraceSettings {
  static final String DISABLED = "quarkus.otel.sdk.disabled";

  private TraceSettings() {}

  /** The settings for Quarkus: none, unless the environment names an endpoint. */
  public static Map<String, String> from(Map<String, String> environment) {
    // That for traces is a whole URL, and Quarkus adds its path again.
    String endpoint =
        environment
            .getOrDefault("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "")
            .replaceFirst("/v1/traces$", "");
    if (endpoint.isBlank()) {
      endpoint = environment.getOrDefault("OTEL_EXPORTER_OTLP_ENDPOINT", "");
    }
    boolean off =
        endpoint.isBlank()
            || "true".equalsIgnoreCase(environment.get("OTEL_SDK_DISABLED"))
            || "none".equalsIgnoreCase(environment.get("OTEL_TRACES_EXPORTER"));
    return off
        ? Map.of()
        : Map.of(DISABLED, "false", "quarkus.otel.exporter.otlp.endpoint", endpoint);
  }
}
