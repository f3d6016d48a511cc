package shop;

import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;

class Routes {
  void add(@Observes Router router, SignUps signUps) {
    router
        .post("/sign-up/:name")
        .blockingHandler(
            request -> {
              try {
                signUps.signUp(request.pathParam("name"));
                request.end();
              } catch (Exception e) {
                request.response().setStatusCode(500).end(e.toString());
              }
            });
  }
}
