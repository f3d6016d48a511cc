package dev.dibs.api.function;

import dev.dibs.api.auth.Caller;
import io.smallrye.mutiny.Uni;

/** Keeps a key that is limited to a prefix within it. */
public interface Boundary {
  /** Throws if the function is closed to the caller, whatever the request. */
  void admit(String function, Caller caller);

  /** Fails if the request, which is well-formed, names anything that the caller does not reach. */
  Uni<Void> check(String function, byte[] request, Caller caller);
}
