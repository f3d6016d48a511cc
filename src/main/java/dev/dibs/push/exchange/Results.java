package dev.dibs.push.exchange;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.api.Limits;
import dev.dibs.api.Problem;
import dev.dibs.api.json.Json;
import dev.dibs.api.json.Wire;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.vertx.core.buffer.Buffer;
import org.jspecify.annotations.Nullable;

/** Turns the body of a 2xx reply into the job's result. */
final class Results {
  static final int MAX_BYTES = Limits.PAYLOAD_BYTES;
  static final String TOO_LARGE = "the receiver's reply is over 1 MiB, the limit for a result";

  /** Lets a body be read by the very rules that `complete` has for a result. */
  @RegisterForReflection
  public record Envelope(@Nullable Json result) {}

  private Results() {}

  /** JSON stays as it is. Other text, such as a framework's "OK", becomes a JSON string. */
  static Outcome of(byte[] body) {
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
      byte[] quoted = Wire.write(new String(body, UTF_8));
      return quoted.length > MAX_BYTES
          ? new Outcome.Broken(TOO_LARGE, Outcome.Reach.REPLIED)
          : new Outcome.Accepted(new Json(new String(quoted, UTF_8)));
    }
  }
}
