package dev.dibs.ledger.post;

import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.Check;
import dev.dibs.api.json.Wire;
import dev.dibs.ledger.Decimals;
import dev.dibs.ledger.Position;
import dev.dibs.ledger.Side;
import io.vertx.sqlclient.Tuple;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** A transaction to post. What can be checked without its position has been checked. */
public record Post(
    @Nullable String account,
    String token,
    Side side,
    BigDecimal quantity,
    BigDecimal unitPrice,
    @Nullable BigDecimal localUnitPrice,
    @Nullable BigDecimal fee,
    @Nullable BigDecimal localFee,
    @Nullable LocalDate date,
    @Nullable String key) {
  public Post {
    Position.checkNames(account, token);
    Check.name("key", key);
    Decimals.checkPositive("quantity", quantity);
    Decimals.checkNotNegative("unitPrice", unitPrice);
    Decimals.checkNotNegative("localUnitPrice", localUnitPrice);
    Decimals.checkNotNegative("fee", fee);
    Decimals.checkNotNegative("localFee", localFee);
    if (localUnitPrice == null && localFee != null && localFee.signum() != 0) {
      throw Problem.invalid("localFee", "needs a localUnitPrice");
    }
  }

  /** Names the lock that this post may have to wait for. */
  public String contention() {
    return "position " + Position.accountOrDefault(account) + "\n" + token;
  }

  /** The arguments of dibs.post_transaction, with decimals as text. */
  public Tuple arguments(Caller caller) {
    return Tuple.tuple()
        .addString(account)
        .addString(token)
        .addString(Wire.nameOf(side))
        .addString(Decimals.text(quantity))
        .addString(Decimals.text(unitPrice))
        .addString(Decimals.text(localUnitPrice))
        .addString(Decimals.text(fee))
        .addString(Decimals.text(localFee))
        .addLocalDate(date)
        .addString(storedKey(caller, 0));
  }

  @Nullable String storedKey(Caller caller, int index) {
    return key == null ? caller.fallbackKey(index) : key;
  }
}
