package dev.dibs.client.api;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A job to enqueue. */
public final class Enqueue extends Request<Enqueue> {
  public Enqueue(String queue) {
    with("queue", queue);
  }

  public Enqueue payload(@Nullable Object payload) {
    return withJson("payload", payload);
  }

  public Enqueue priority(int priority) {
    return with("priority", priority);
  }

  public Enqueue delay(Duration delay) {
    return with("delay", delay);
  }

  public Enqueue runAt(Instant runAt) {
    return with("runAt", runAt);
  }

  public Enqueue maxAttempts(int maxAttempts) {
    return with("maxAttempts", maxAttempts);
  }

  public Enqueue group(String group) {
    return with("group", group);
  }

  public Enqueue key(String key) {
    return with("key", key);
  }

  public Enqueue unique(boolean unique) {
    return with("unique", unique);
  }

  public Enqueue oncePer(Duration oncePer) {
    return with("oncePer", oncePer);
  }

  public Enqueue keyUntil(Jobs.KeyUntil keyUntil) {
    return with("keyUntil", keyUntil);
  }

  public Enqueue replace(boolean replace) {
    return with("replace", replace);
  }

  public Enqueue maxDelay(Duration maxDelay) {
    return with("maxDelay", maxDelay);
  }

  public Enqueue traceparent(String traceparent) {
    return with("traceparent", traceparent);
  }
}
