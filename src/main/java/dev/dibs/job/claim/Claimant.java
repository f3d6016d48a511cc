package dev.dibs.job.claim;

import dev.dibs.api.auth.Caller;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One call that claims, through all its tries.
 *
 * @param waitId set if the call has a request id and may wait, so that a repeat can end it
 */
record Claimant(ClaimSpec spec, Caller caller, @Nullable UUID waitId) {
  Claimant(ClaimSpec spec, Caller caller) {
    this(spec, caller, null);
  }
}
