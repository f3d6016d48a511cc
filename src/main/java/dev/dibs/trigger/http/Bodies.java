package dev.dibs.trigger.http;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Limits;
import dev.dibs.api.Problem;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Reads request bodies within their size limit, and within a share of the heap between them. */
@Singleton
public class Bodies {
  /** Bodies this small are always read, so that heartbeats get through a flood of large ones. */
  private static final int SMALL_BYTES = 64 << 10;

  private static final long READ_TIMEOUT_MS = 30_000;

  /** A request in flight is held several times over: as bytes, as text and as a SQL message. */
  private final long budgetBytes =
      Math.max(
          2L * Limits.REQUEST_BYTES, Math.min(Runtime.getRuntime().maxMemory() / 16, 32 << 20));

  private final AtomicLong reservedBytes = new AtomicLong();

  /**
   * Reads the body and gives it to the work. The body counts against the budget until that ends.
   */
  public <T> Future<T> read(RoutingContext context, Function<byte[], Uni<T>> work) {
    Reading reading = new Reading(context);
    return reading
        .start()
        .compose(
            body ->
                Future.<T>future(
                    outcome -> work.apply(body).subscribe().with(outcome::complete, outcome::fail)))
        .andThen(ended -> reading.release());
  }

  private final class Reading {
    private final RoutingContext context;
    private final Promise<byte[]> body = Promise.promise();
    private byte[] bytes = new byte[0];
    private int length;
    private long reserved;

    Reading(RoutingContext context) {
      this.context = context;
    }

    Future<byte[]> start() {
      HttpServerRequest request = context.request();
      String declared = request.getHeader(HttpHeaders.CONTENT_LENGTH);
      if (declared != null && makeRoom(Long.parseLong(declared.strip())) && request.isEnded()) {
        finish();
      } else if (!body.future().isComplete()) {
        request
            .handler(this::append)
            .exceptionHandler(cause -> abandon())
            .endHandler(end -> finish())
            .resume();
      }
      return body.future();
    }

    void release() {
      reservedBytes.addAndGet(-reserved);
      reserved = 0;
    }

    private void append(Buffer chunk) {
      long needed = (long) length + chunk.length();
      // With no length declared, grow in steps.
      long wanted =
          needed <= bytes.length
              ? needed
              : Math.max(needed, Math.min(2 * needed, Limits.REQUEST_BYTES));
      if (!body.future().isComplete() && makeRoom(wanted)) {
        chunk.getBytes(bytes, length);
        length += chunk.length();
      }
    }

    private boolean makeRoom(long size) {
      if (size > Limits.REQUEST_BYTES) {
        return !body.tryFail(Limits.requestTooLarge());
      }
      if (size > SMALL_BYTES && size > reserved) {
        if (reserved == 0) {
          long timer = context.vertx().setTimer(READ_TIMEOUT_MS, id -> abandon());
          body.future().onComplete(read -> context.vertx().cancelTimer(timer));
        }
        long total = reservedBytes.addAndGet(size - reserved);
        reserved = size;
        if (total > budgetBytes) {
          return !body.tryFail(
              new Problem(
                  ErrorCode.OVERLOADED,
                  "too many large requests are in flight; nothing was written"));
        }
      }
      if (size > bytes.length) {
        bytes = Arrays.copyOf(bytes, (int) size);
      }
      return true;
    }

    private void finish() {
      byte[] whole = length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
      bytes = new byte[0];
      body.tryComplete(whole);
    }

    private void abandon() {
      body.tryFail(
          new Problem(
              ErrorCode.TIMEOUT, "the request's body did not arrive in full; nothing was written"));
    }
  }
}
