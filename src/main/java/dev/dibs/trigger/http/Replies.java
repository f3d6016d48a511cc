package dev.dibs.trigger.http;

import dev.dibs.api.Problem;
import dev.dibs.api.json.Wire;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;

/** Writes HTTP replies. */
public final class Replies {
  private static final int LARGE_BYTES = 256 << 10;

  /** How long a client may take to read a large reply, or to finish sending what was refused. */
  private static final long STALL_MS = 15_000;

  private Replies() {}

  public static void json(RoutingContext context, byte[] body) {
    context.response().putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
    send(context, body);
  }

  public static void problem(RoutingContext context, Throwable failure) {
    Problem problem = Problem.from(failure);
    if (context.response().headWritten() || context.response().closed()) {
      return;
    }
    context.response().setStatusCode(problem.status()).headers().addAll(problem.headers());
    send(context, Wire.write(problem.body()));
    discardRest(context);
  }

  /** Ends the reply with this body, unless the client has gone. */
  public static void send(RoutingContext context, byte[] body) {
    if (context.response().closed()) {
      return;
    }
    Future<Void> written = context.response().end(Buffer.buffer(body));
    if (body.length > LARGE_BYTES) {
      closeUnless(context, written);
    }
  }

  /** Many clients read no reply until they have sent everything. */
  private static void discardRest(RoutingContext context) {
    HttpServerRequest request = context.request();
    if (!request.isEnded()) {
      Promise<Void> discarded = Promise.promise();
      request
          .handler(chunk -> {})
          .exceptionHandler(discarded::tryFail)
          .endHandler(discarded::tryComplete)
          .resume();
      closeUnless(context, discarded.future());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // nothing is left to do if closing fails
  private static void closeUnless(RoutingContext context, Future<Void> done) {
    // An orderly close would itself wait for the client to read.
    var connection = (io.vertx.core.net.impl.ConnectionBase) context.request().connection();
    long timer =
        context.vertx().setTimer(STALL_MS, id -> connection.channelHandlerContext().close());
    done.onComplete(ended -> context.vertx().cancelTimer(timer));
  }
}
