package dev.dibs.ledger.post;

import dev.dibs.api.Problem;
import dev.dibs.api.Text;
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

/**
 * A transaction to post. What can be checked without its position has been checked.
 *
 * @param reason why it may be backdated; null if it may not
 */
public record Post(
    @Nullable String account,
    String token,
    Side side,
    BigDecimal quantity,
    Prices prices,
    @Nullable LocalDate date,
    @Nullable String key,
    @Nullable String reason) {
  private static final int REASON_CHARACTERS = 1000;

  public Post {
    Position.checkNames(account, token);
    Check.name("key", key);
    if (side != Side.SPLIT) {
      Decimals.checkPositive("quantity", quantity);
    } else if (quantity.signum() == 0) {
      throw Problem.invalid(
          "quantity", "of a split is the change in the amount, and must not be 0");
    }
    prices.check(side);
    if (side.hasPrices() && prices.unitPrice() == null && prices.total() == null) {
      throw Problem.invalid("unitPrice", "is required, or total in its place");
    }
    BigDecimal localFee = prices.localFee();
    if (prices.localUnitPrice() == null
        && prices.localTotal() == null
        && localFee != null
        && localFee.signum() != 0) {
      throw Problem.invalid("localFee", "needs a localUnitPrice or a localTotal");
    }
    checkReason(reason);
  }

  static void checkReason(@Nullable String reason) {
    if (reason == null) {
      return;
    }
    if (reason.isBlank() || reason.codePointCount(0, reason.length()) > REASON_CHARACTERS) {
      throw Problem.invalid("reason", "must be 1 to 1000 characters long, and not blank");
    }
    if (!Text.storable(reason).equals(reason)) {
      throw Problem.invalid("reason", "must have no NUL character and no lone surrogates");
    }
  }

  /** Names the lock that this post may have to wait for. */
  public String contention() {
    return "position " + Position.accountOrDefault(account) + "\n" + token;
  }

  /** Whether dibs.post_transaction, the quickest way for one post, has arguments for all of it. */
  public boolean isPlain() {
    return reason == null && prices.total() == null && prices.localTotal() == null;
  }

  /** The arguments of dibs.post_transaction, with decimals as text. */
  public Tuple arguments(Caller caller) {
    return Tuple.tuple()
        .addString(account)
        .addString(token)
        .addString(Wire.nameOf(side))
        .addString(Decimals.text(quantity))
        .addString(Decimals.text(prices.unitPrice()))
        .addString(Decimals.text(prices.localUnitPrice()))
        .addString(Decimals.text(prices.fee()))
        .addString(Decimals.text(prices.localFee()))
        .addLocalDate(date)
        .addString(storedKey(caller, 0));
  }

  @Nullable String storedKey(Caller caller, int index) {
    return key == null ? caller.fallbackKey(index) : key;
  }
}
