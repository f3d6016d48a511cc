package dev.dibs.api.function;

import dev.dibs.api.auth.Caller;
import io.smallrye.mutiny.Uni;
import java.util.function.Function;

/** Records calls for a tracing system. */
public interface Tracing {
  boolean isOn();

  /** Runs the call, whose outcome it leaves as it is. */
  Uni<byte[]> around(
      Catalogue.Entry function, byte[] request, Caller caller, Function<Caller, Uni<byte[]>> call);
}
