package dev.dibs.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Checks the signature of a push, by the Standard Webhooks scheme. */
public final class Signatures {
  private static final String ALGORITHM = "HmacSHA256";
  private static final long TOLERANCE_SECONDS = 300;

  private final List<SecretKeySpec> keys;

  public Signatures(List<String> secrets) {
    if (secrets.isEmpty()) {
      throw new IllegalArgumentException("a push handler needs the queue's secret");
    }
    keys = secrets.stream().map(Signatures::key).toList();
  }

  /** Whether one of the secrets signed this body within the last or the next five minutes. */
  public boolean verify(Function<String, @Nullable String> headers, byte[] body) {
    String id = headers.apply("webhook-id");
    String timestamp = headers.apply("webhook-timestamp");
    String given = headers.apply("webhook-signature");
    if (id == null || given == null || timestamp == null || !timestamp.matches("\\d{1,12}")) {
      return false;
    } else if (Math.abs(Instant.now().getEpochSecond() - Long.parseLong(timestamp))
        > TOLERANCE_SECONDS) {
      return false;
    }
    for (SecretKeySpec key : keys) {
      byte[] expected = sign(key, id + "." + timestamp + ".", body).getBytes(UTF_8);
      for (String signature : given.split(" ", -1)) {
        if (MessageDigest.isEqual(expected, signature.getBytes(UTF_8))) {
          return true;
        }
      }
    }
    return false;
  }

  private static String sign(SecretKeySpec key, String prefix, byte[] body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update(prefix.getBytes(UTF_8));
      return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The message leaves the cause out, since that quotes the secret. */
  private static SecretKeySpec key(String secret) {
    try {
      String base64 = secret.strip().replaceFirst("^whsec_", "");
      return new SecretKeySpec(Base64.getDecoder().decode(base64), ALGORITHM);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("a push secret is whsec_ and then Base64");
    }
  }
}
