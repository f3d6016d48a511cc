package dev.dibs.trigger.http;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What Dibs asks of any HTTP request. */
public final class Requests {
  private Requests() {}

  /** Looks up headers for {@link Access}. HTTP/2 sends the host apart from them. */
  public static Function<String, @Nullable String> headers(RoutingContext context) {
    HttpServerRequest request = context.request();
    return name -> {
      String value = request.getHeader(name);
      return value == null && name.equals("Host") && request.authority() != null
          ? request.authority().host()
          : value;
    };
  }
}
