package dev.dibs.client;

import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Jobs;
import java.lang.reflect.Type;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A queue's name, and the type of its payloads.
 *
 * @param <T> the payload
 */
public final class Queue<T> {
  private final Dibs dibs;
  private final String name;
  private final Type payloadType;

  Queue(Dibs dibs, String name, Type payloadType) {
    this.dibs = dibs;
    this.name = name;
    this.payloadType = payloadType;
  }

  public String name() {
    return name;
  }

  public Jobs.Enqueued enqueue(@Nullable T payload) {
    return dibs.enqueue(job(payload));
  }

  /** Enqueues with options, as in {@code emails.enqueue(email, job -> job.key("order-17"))}. */
  public Jobs.Enqueued enqueue(@Nullable T payload, UnaryOperator<Enqueue> options) {
    return dibs.enqueue(options.apply(job(payload)));
  }

  /** A request that is not sent yet: for a batch, a follow-up or a transaction. */
  public Enqueue job(@Nullable T payload) {
    return new Enqueue(name).payload(payload);
  }

  Type payloadType() {
    return payloadType;
  }
}
