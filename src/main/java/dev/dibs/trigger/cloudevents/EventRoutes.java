package dev.dibs.trigger.cloudevents;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Access;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.function.Dispatcher;
import dev.dibs.api.json.Wire;
import dev.dibs.trigger.EventTypes;
import dev.dibs.trigger.http.Bodies;
import dev.dibs.trigger.http.Replies;
import dev.dibs.trigger.http.Requests;
import io.smallrye.mutiny.Uni;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Takes CloudEvents: at POST / one calls a function, and at POST /events/queue one becomes a job.
 */
@Singleton
class EventRoutes {
  /** Ahead of the route of the functions, which takes every path. */
  private static final int ORDER = 50;

  private static final String QUEUES = "/events/";

  private final Access access;
  private final Bodies bodies;
  private final Dispatcher dispatcher;
  private final EventTypes types;

  EventRoutes(Access access, Bodies bodies, Dispatcher dispatcher, EventTypes types) {
    this.access = access;
    this.bodies = bodies;
    this.dispatcher = dispatcher;
    this.types = types;
  }

  void register(@Observes Router router) {
    router.route().order(ORDER).handler(this::route);
  }

  /** By the path as it was sent: a queue's name may have slashes and dots. */
  private void route(RoutingContext context) {
    String path = String.valueOf(context.request().path());
    if (path.startsWith(QUEUES)) {
      receive(context, (event, caller) -> enqueue(path.substring(QUEUES.length()), event, caller));
    } else if (path.equals("/") && !isRead(context.request().method())) {
      MultiMap headers = context.request().headers();
      receive(context, (event, caller) -> call(event, caller, ReplyEvent.isWanted(headers)));
    } else {
      context.next();
    }
  }

  /** Those belong to the console. */
  private static boolean isRead(HttpMethod method) {
    return method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD);
  }

  private void receive(
      RoutingContext context, BiFunction<ReceivedEvent, Caller, Uni<Optional<ReplyEvent>>> work) {
    Caller sender =
        access.admit(Requests.headers(context)).whoLeavesWhen(context.response()::closed);
    if (!context.request().method().equals(HttpMethod.POST)) {
      throw new Problem(ErrorCode.METHOD_NOT_ALLOWED, "send an event with POST");
    }
    bodies
        .read(
            context,
            body -> {
              ReceivedEvent event = ReceivedEvent.read(context.request().headers(), body);
              String source = event.context().getSource().toString();
              return work.apply(event, sender.forEvent(source, event.context().getId()));
            })
        .onComplete(
            reply -> accept(context, reply), failure -> refuse(context, Problem.from(failure)));
  }

  private Uni<Optional<ReplyEvent>> enqueue(
      String encodedQueue, ReceivedEvent event, Caller caller) {
    String queue = PercentEncoding.decode("queue", encodedQueue);
    byte[] request = Wire.write(Map.of("queue", queue, "payload", event.jsonForm()));
    return dispatcher.call("enqueue", request, caller).replaceWith(Optional.empty());
  }

  private Uni<Optional<ReplyEvent>> call(ReceivedEvent event, Caller caller, boolean wantsReply) {
    String type = event.context().getType();
    if (types.isReply(type)) {
      // A broker offers each reply to its subscribers. To answer it would make a loop.
      return Uni.createFrom().item(Optional.empty());
    }
    return dispatcher
        .call(types.functionOf("type", type), event.data(), caller)
        .map(reply -> wantsReply ? Optional.of(new ReplyEvent(event, reply)) : Optional.empty());
  }

  private static void accept(RoutingContext context, Optional<ReplyEvent> reply) {
    if (reply.isPresent()) {
      reply.get().send(context);
    } else {
      context.response().setStatusCode(202);
      Replies.send(context, new byte[0]);
    }
  }

  /** Brokers retry 404 and 409, which here would get the same answer each time. */
  private static void refuse(RoutingContext context, Problem problem) {
    if (problem.status() == 404 || problem.status() == 409) {
      context.response().setStatusCode(400).headers().addAll(problem.headers());
      Replies.send(context, Wire.write(problem.body(ErrorCode.INVALID_REQUEST)));
    } else {
      Replies.problem(context, problem);
    }
  }
}
