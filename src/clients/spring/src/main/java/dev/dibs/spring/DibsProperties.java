package dev.dibs.spring;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of Dibs' client, worker and schedules.
 *
 * @param url Address of the Dibs server.
 * @param apiKey Key to call it with.
 * @param retryFor How long a call is repeated through an outage.
 * @param joinTransactions Whether an enqueue or post joins the current transaction. If not, it is
 *     sent at once and outlives a rollback.
 */
@ConfigurationProperties("dibs")
public record DibsProperties(
    @DefaultValue("http://127.0.0.1:8080") String url,
    @Nullable String apiKey,
    @DefaultValue("10s") Duration retryFor,
    @DefaultValue("true") boolean joinTransactions,
    @DefaultValue Worker worker,
    @DefaultValue Schedules schedules) {

  /** Leaves the key out. */
  @Override
  public String toString() {
    return "DibsProperties[url=" + url + "]";
  }

  /**
   * The settings of the worker.
   *
   * @param enabled Whether this process runs handlers and declares schedules.
   * @param concurrency Handlers that run at once, over all queues.
   * @param prefetch Most jobs to fetch ahead.
   * @param lease How soon a dead process's jobs run again.
   * @param grace How long a handler may go on after a stop, or past its timeout.
   * @param timeout How long a handler may run. No limit by default.
   * @param executor Name of the worker in Dibs. The host and process id by default.
   * @param maxHeld Most jobs that the workers of that name may hold.
   */
  public record Worker(
      @DefaultValue("true") boolean enabled,
      @DefaultValue("1") int concurrency,
      @DefaultValue("1000") int prefetch,
      @DefaultValue("30s") Duration lease,
      @DefaultValue("20s") Duration grace,
      @Nullable Duration timeout,
      @Nullable String executor,
      @Nullable Integer maxHeld) {}

  /**
   * The settings of the schedules.
   *
   * @param prefix Start of the schedules' names. Any other schedule under it is deleted. The
   *     application's name and a slash by default. If it is empty, none is deleted.
   * @param version Number that rises with each release, so that an older replica changes no
   *     schedule. The build's time in seconds by default, where Boot knows it.
   */
  public record Schedules(@Nullable String prefix, @Nullable Long version) {}
}
