package dev.dibs.trigger.http;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Access;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.function.Catalogue;
import dev.dibs.api.function.Dispatcher;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/**
 * Serves each function at POST /name. It takes every request that no earlier route has answered.
 */
@Singleton
class FunctionRoute {
  private static final int ORDER = 100;

  private final Access access;
  private final Catalogue catalogue;
  private final Dispatcher dispatcher;
  private final Bodies bodies;

  FunctionRoute(Access access, Catalogue catalogue, Dispatcher dispatcher, Bodies bodies) {
    this.access = access;
    this.catalogue = catalogue;
    this.dispatcher = dispatcher;
    this.bodies = bodies;
  }

  void register(@Observes Router router) {
    router.route().order(ORDER).handler(this::serve).failureHandler(FunctionRoute::explain);
  }

  private void serve(RoutingContext context) {
    String path = String.valueOf(context.request().path());
    if (path.startsWith("/q/")) {
      context.next();
      return;
    }
    Caller caller =
        access.admit(Requests.headers(context)).whoLeavesWhen(context.response()::closed);
    String name = catalogue.require(path.startsWith("/") ? path.substring(1) : path).name();
    if (!context.request().method().equals(HttpMethod.POST)) {
      throw new Problem(ErrorCode.METHOD_NOT_ALLOWED, "call " + name + " with POST");
    }
    bodies
        .read(context, body -> dispatcher.call(name, body, caller))
        .onComplete(
            reply -> Replies.json(context, reply), failure -> Replies.problem(context, failure));
  }

  /** Whatever any route throws, or the router itself refuses, is answered as a problem. */
  private static void explain(RoutingContext context) {
    Throwable failure = context.failure();
    if (!(failure instanceof Problem) && (failure == null || context.statusCode() / 100 == 4)) {
      failure = Problem.invalid("the request", "has a malformed path or header");
    }
    Replies.problem(context, failure);
  }
}
