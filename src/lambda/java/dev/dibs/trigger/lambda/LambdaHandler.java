package dev.dibs.trigger.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.fasterxml.jackson.core.JsonToken;
import dev.dibs.api.FreezeRecovery;
import dev.dibs.api.Problem;
import dev.dibs.api.function.Dispatcher;
import dev.dibs.api.json.RawJson;
import dev.dibs.api.json.Wire;
import dev.dibs.push.Pusher;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;

/** The one handler. It tells an event's source by its shape. */
@Singleton
public class LambdaHandler implements RequestStreamHandler {
  private static final Logger LOG = Logger.getLogger(LambdaHandler.class);

  private final AtomicBoolean invokedBefore = new AtomicBoolean();
  private final Vertx vertx;
  private final Dispatcher dispatcher;
  private final EventBridge eventBridge;
  private final PipeBatch pipes;
  private final FreezeRecovery recovery;
  private final Pusher pusher;

  LambdaHandler(
      Vertx vertx,
      Dispatcher dispatcher,
      EventBridge eventBridge,
      PipeBatch pipes,
      FreezeRecovery recovery,
      Pusher pusher) {
    this.vertx = vertx;
    this.dispatcher = dispatcher;
    this.eventBridge = eventBridge;
    this.pipes = pipes;
    this.recovery = recovery;
    this.pusher = pusher;
  }

  @Override
  public void handleRequest(InputStream event, OutputStream response, Context context)
      throws IOException {
    Invocation invocation =
        new Invocation(vertx, dispatcher, Duration.ofMillis(context.getRemainingTimeInMillis()));
    if (invokedBefore.getAndSet(true)) {
      recoverFromFreeze(invocation);
    }
    Answer answer = answer(event.readAllBytes(), invocation);
    if (answer.pushes()) {
      push(invocation);
    }
    response.write(answer.json());
  }

  private Answer answer(byte[] json, Invocation invocation) {
    // A direct caller reads the response. For an event nobody does, and only a failure is noticed.
    boolean direct = false;
    try {
      RawJson whole = RawJson.parse("the event", json);
      if (whole.kind() == JsonToken.START_ARRAY) {
        return pipes.answer(whole, invocation);
      }
      RawJson.Members event = whole.members();
      if (event.has("Records")) {
        return SqsBatch.answer(event.required("Records"), invocation);
      } else if (event.has("detail-type")) {
        return eventBridge.answer(event, invocation);
      } else if (event.has("requestContext")) {
        return HttpEvent.answer(event, invocation);
      } else if (!event.has("function")) {
        throw UnknownEvent.problem("the event", event);
      }
      direct = true;
      return DirectCall.answer(event, invocation);
    } catch (RuntimeException e) {
      invocation.dropReply();
      Problem problem = Problem.from(e);
      if (direct && problem.status() < 500) {
        return new Answer(Wire.write(problem.body()), false);
      }
      throw new InvocationFailed(problem);
    }
  }

  private void recoverFromFreeze(Invocation invocation) {
    // Half the time at most, so that the check cannot cost the call its chance.
    Duration limit = Duration.ofMillis(Math.max(1, invocation.timeLeft().toMillis() / 2));
    try {
      invocation.await(
          () -> recovery.recover().ifNoItem().after(limit).recoverWithItem(() -> null));
    } catch (Problem outOfTime) {
      // Each source has its own way to say so, when it finds no time for its calls.
      LOG.debugf("The pool was not checked: %s", outOfTime.detail());
    }
  }

  /** The invocation's own work is committed, so trouble here must not make Lambda repeat it. */
  private void push(Invocation invocation) {
    try {
      invocation.await(() -> pusher.pushDue(invocation.timeLeft()));
    } catch (Problem problem) {
      LOG.warnf("Pushes wait for the next tick after %s", InvocationFailed.describe(problem));
    }
  }
}
