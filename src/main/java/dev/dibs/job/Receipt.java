package dev.dibs.job;

import dev.dibs.api.Ids;
import io.vertx.sqlclient.Tuple;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/**
 * The proof of holding a job: its id and a random token. Text that is no receipt reads as one that
 * holds nothing.
 */
public record Receipt(long jobId, UUID token) {
  private static final int TOKEN_DIGITS = 32;
  private static final Receipt NONE = new Receipt(0, new UUID(0, 0));

  public static Receipt parse(String text) {
    int dot = text.length() - TOKEN_DIGITS - 1;
    if (dot < 1 || text.charAt(dot) != '.') {
      return NONE;
    }
    try {
      long high = HexFormat.fromHexDigitsToLong(text, dot + 1, dot + 17);
      long low = HexFormat.fromHexDigitsToLong(text, dot + 17, text.length());
      return new Receipt(Ids.numberOrZero(text.substring(0, dot)), new UUID(high, low));
    } catch (IllegalArgumentException notHex) {
      return NONE;
    }
  }

  /** The ids and the tokens, as a SQL function's first two arrays. */
  public static Tuple columns(List<Receipt> receipts) {
    return Tuple.tuple()
        .addValue(receipts.stream().map(Receipt::jobId).toArray(Long[]::new))
        .addValue(receipts.stream().map(Receipt::token).toArray(UUID[]::new));
  }

  public String text() {
    HexFormat hex = HexFormat.of();
    return jobId
        + "."
        + hex.toHexDigits(token.getMostSignificantBits())
        + hex.toHexDigits(token.getLeastSignificantBits());
  }

  /** Leaves the token out, so that it cannot reach a log. */
  @Override
  public String toString() {
    return "a receipt for job " + jobId;
  }
}
