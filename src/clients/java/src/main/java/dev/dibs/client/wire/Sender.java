package dev.dibs.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;

/** Makes one try at a call. */
@FunctionalInterface
public interface Sender {
  /** Returns the reply, or throws {@link dev.dibs.client.api.DibsException}. */
  JsonNode send(String function, JsonNode request, Duration timeout);
}
