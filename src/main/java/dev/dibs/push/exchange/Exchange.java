package dev.dibs.push.exchange;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.api.Limits;
import dev.dibs.api.Problem;
import dev.dibs.api.json.Json;
import dev.dibs.api.json.Wire;
import dev.dibs.client.http.RetryAfter;
import io.netty.handler.codec.http.HttpUtil;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One signed request and its reply, under one deadline. Used on the pusher's event loop only. */
public final class Exchange {
  private static final int ERROR_EXCERPT_BYTES = 1024;

  /** A receiver's slip, such as a timestamp sent as seconds, must not park a job for decades. */
  private static final Duration LONGEST_RETRY_AFTER = Duration.ofDays(7);

  private static final String TOO_LARGE =
      "the receiver's reply is over 1 MiB, the limit for a result";

  /** Lets a body be read by the very rules that `complete` has for a result. */
  @RegisterForReflection
  public record Envelope(@Nullable Json result) {}

  private final Target target;
  private final LargeReplies.Reader reader;
  private final Promise<Outcome> outcome = Promise.promise();
  private final Buffer reply = Buffer.buffer();
  private @Nullable HttpClientRequest request;
  private @Nullable HttpClientResponse response;

  public Exchange(Target target, LargeReplies.Reader reader) {
    this.target = target;
    this.reader = reader;
  }

  /** Sends the body. The future always succeeds, within the timeout. */
  public Future<Outcome> start(
      Vertx vertx,
      HttpClient client,
      String messageId,
      @Nullable String traceparent,
      byte[] body,
      Duration timeout) {
    long millis = Math.max(1, timeout.toMillis());
    String late = "the receiver did not finish its reply within " + millis + " ms";
    long timer = vertx.setTimer(millis, id -> cutShort(new Outcome.TimedOut(late)));
    Address address = target.address();
    RequestOptions options =
        new RequestOptions()
            .setMethod(HttpMethod.POST)
            .setSsl(address.secure())
            .setHost(address.host())
            .setPort(address.port())
            .setURI(address.path() + address.query())
            .setFollowRedirects(false);
    if (traceparent != null) {
      options.putHeader("traceparent", traceparent);
    }
    Future.succeededFuture(options)
        .compose(client::request)
        .compose(connected -> send(connected, messageId, body))
        .onFailure(this::broke);
    return outcome.future().andThen(ended -> vertx.cancelTimer(timer));
  }

  /** Hangs up because the instance is stopping. */
  public void abandon() {
    cutShort(new Outcome.Abandoned(request != null));
  }

  private Future<HttpClientResponse> send(
      HttpClientRequest connected, String messageId, byte[] body) {
    request = connected;
    connected.exceptionHandler(this::broke);
    if (outcome.future().isComplete()) {
      connected.reset();
      return Future.failedFuture("connected after the deadline");
    }
    long now = Instant.now().getEpochSecond();
    return connected
        .putHeader("Content-Type", "application/json")
        .putHeader("User-Agent", "Dibs")
        .putHeader("webhook-id", messageId)
        .putHeader("webhook-timestamp", Long.toString(now))
        .putHeader("webhook-signature", target.signer().sign(messageId, now, body))
        .send(Buffer.buffer(body))
        .onSuccess(this::read);
  }

  private void read(HttpClientResponse head) {
    response = head;
    // Vert.x would keep the connection for as long as this header says, which is just when the
    // receiver closes it. A delivery that crosses that close would fail.
    head.headers().remove("Keep-Alive");
    head.exceptionHandler(this::broke)
        .handler(chunk -> append(head, chunk))
        .endHandler(end -> outcome.tryComplete(judge(head)));
  }

  private void append(HttpClientResponse head, Buffer chunk) {
    if (outcome.future().isComplete()) {
      return;
    }
    int before = reply.length();
    reply.appendBuffer(chunk);
    if (reply.length() > (needsBody(head) ? Limits.PAYLOAD_BYTES : ERROR_EXCERPT_BYTES)) {
      cutShort(new Outcome.Broken(TOO_LARGE, Outcome.Reach.REPLIED));
    } else if (before <= LargeReplies.SMALL_BYTES && reply.length() > LargeReplies.SMALL_BYTES) {
      head.pause();
      reader.awaitTurn(head::resume);
    }
  }

  private void broke(Throwable cause) {
    boolean connected = request != null;
    String what = connected ? "the connection to the receiver broke" : "could not connect";
    String why = Objects.requireNonNullElse(cause.getMessage(), "no reason given");
    cutShort(
        new Outcome.Broken(
            what + ": " + why, connected ? Outcome.Reach.HUNG_UP : Outcome.Reach.NONE));
  }

  /** Ends it before the reply has. A status that needs no body to be understood still counts. */
  private void cutShort(Outcome otherwise) {
    if (outcome.future().isComplete()) {
      return;
    }
    outcome.complete(response != null && !needsBody(response) ? judge(response) : otherwise);
    if (request != null) {
      request.reset();
    }
  }

  private boolean needsBody(HttpClientResponse head) {
    return isSuccess(head) && !target.receiverFinishes();
  }

  private Outcome judge(HttpClientResponse head) {
    if (isSuccess(head)) {
      return needsBody(head) ? resultOf(reply.getBytes(), head) : new Outcome.Accepted(null);
    }
    int status = head.statusCode();
    byte[] start = reply.getBytes(0, Math.min(reply.length(), ERROR_EXCERPT_BYTES));
    String excerpt = new String(start, UTF_8).strip();
    String error =
        "the receiver answered "
            + status
            + (status / 100 == 3 ? ", and a redirect is never followed" : "")
            + (excerpt.isEmpty() ? "" : ": " + excerpt);
    var wait = RetryAfter.parse(head.getHeader("Retry-After"), Instant.now(), LONGEST_RETRY_AFTER);
    return new Outcome.Refused(status, error, wait.orElse(null));
  }

  private static boolean isSuccess(HttpClientResponse head) {
    return head.statusCode() / 100 == 2;
  }

  /**
   * A 2xx reply's body as the job's result. JSON stays as it is. Other text, such as a framework's
   * "OK", becomes a JSON string.
   */
  private static Outcome resultOf(byte[] body, HttpClientResponse head) {
    if (body.length == 0) {
      return new Outcome.Accepted(null);
    }
    Buffer envelope =
        Buffer.buffer(body.length + 16)
            .appendString("{\"result\":")
            .appendBytes(Wire.withoutByteOrderMark(body))
            .appendString("}");
    try {
      return new Outcome.Accepted(Wire.read(envelope.getBytes(), Envelope.class).result());
    } catch (Problem notJson) {
      return textOf(body, HttpUtil.getCharset(head.getHeader("Content-Type"), UTF_8));
    }
  }

  private static Outcome textOf(byte[] body, Charset charset) {
    try {
      byte[] quoted = Wire.write(charset.newDecoder().decode(ByteBuffer.wrap(body)).toString());
      return quoted.length > Limits.PAYLOAD_BYTES
          ? new Outcome.Broken(TOO_LARGE, Outcome.Reach.REPLIED)
          : new Outcome.Accepted(new Json(new String(quoted, UTF_8)));
    } catch (CharacterCodingException e) {
      return new Outcome.Broken(
          "the receiver's reply is not " + charset + ", so it cannot be a result",
          Outcome.Reach.REPLIED);
    }
  }
}
