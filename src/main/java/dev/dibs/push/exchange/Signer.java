package dev.dibs.push.exchange;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.api.Problem;
import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs a message by the symmetric scheme of Standard Webhooks. */
public final class Signer {
  private static final String ALGORITHM = "HmacSHA256";

  private final SecretKeySpec key;

  /** Refuses a secret that set-queue would not have stored, so that it stops only its queue. */
  public Signer(String secret) {
    try {
      byte[] bytes = Base64.getDecoder().decode(secret.replaceFirst("^whsec_", ""));
      key = new SecretKeySpec(bytes, ALGORITHM);
    } catch (IllegalArgumentException e) {
      throw Problem.invalid("push.secret", "must be whsec_ followed by Base64");
    }
  }

  /** The value of the webhook-signature header. */
  String sign(String messageId, long epochSeconds, byte[] body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update((messageId + "." + epochSeconds + ".").getBytes(UTF_8));
      return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has " + ALGORITHM, e);
    }
  }
}
