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

/**
 * A transaction to post. What can be checked without its position has been checked.
 *
 * @param reason why it may be backdated; null if it may not
 */
public record Post(
    @Nullable String account,
    String token,
    Side side,
    @Nullable BigDecimal quantity,
    Prices prices,
    Details details,
    @Nullable LocalDate date,
    @Nullable String key,
    @Nullable String reason) {
  public Post {
    Position.checkNames(account, token);
    Check.name("key", key);
    if (side.isTransfer()) {
      throw Problem.invalid("side", "of a transfer cannot be posted alone: call post-transfer");
    }
    details.check(side, quantity);
    if (quantity == null) {
      if (details.ratio() == null) {
        throw Problem.invalid(
            "quantity", side == Side.SPLIT ? "is required, or ratio in its place" : "is required");
      }
    } else if (side != Side.SPLIT) {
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
  }

  /** Names the lock that this post may have to wait for. */
  public String contention() {
    return Position.of(account, token).contention();
  }

  /** Whether dibs.post_transaction, the quickest way for one post, can make it. */
  public boolean isPlain() {
    return reason == null;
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
        .addString(storedKey(caller, 0))
        .addString(Decimals.text(prices.total()))
        .addString(Decimals.text(prices.localTotal()))
        .addString(details.currency())
        .addString(details.localCurrency())
        .addString(details.ratio())
        .addString(details.memo());
  }

  @Nullable String storedKey(Caller caller, int index) {
    return key == null ? caller.fallbackKey(index) : key;
  }
}
