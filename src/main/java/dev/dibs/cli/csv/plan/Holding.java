package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.JsonTrees.object;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.plan.Trade.Terms;
import dev.dibs.cli.csv.sheet.BadRow;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** One position, as the ledger has it and as the file's new trades will move it. */
public final class Holding {
  private final Position position;
  private BigDecimal amount = BigDecimal.ZERO;
  private @Nullable LocalDate latest;
  private boolean hasLocalPrices;
  private long buys;
  private long sales;
  private @Nullable Trade lastNew;
  private boolean refused;

  Holding(Position position) {
    this.position = position;
  }

  /** A voided transaction moves nothing, but keeps its date. */
  void apply(LocalDate date, Terms terms, boolean voided) {
    if (!voided) {
      BigDecimal quantity = new BigDecimal(terms.quantity());
      amount = terms.buy() ? amount.add(quantity) : amount.subtract(quantity);
    }
    latest = date;
    hasLocalPrices = !terms.localUnitPrice().isEmpty();
  }

  void add(Trade trade) {
    apply(trade.when().date(), trade.terms(), false);
    buys += trade.terms().buy() ? 1 : 0;
    sales += trade.terms().buy() ? 0 : 1;
    lastNew = trade;
  }

  /** The new trade just before this one, if only the file's order says which came first. */
  @Nullable Trade rivalOf(Trade trade) {
    Trade last = lastNew;
    boolean tied = last != null && last.when().micros() == trade.when().micros();
    return last != null && tied && last.terms().buy() != trade.terms().buy() ? last : null;
  }

  /** Refuses what the ledger would refuse. */
  void check(Trade trade, boolean amountIsKnown, String orderHint) {
    Terms terms = trade.terms();
    if (latest != null && trade.when().date().isBefore(latest)) {
      throw new BadRow(
          "it is dated %s and is not in the ledger, where %s already has trades up to %s. The ledger takes no earlier ones, so import the whole history into a new --account"
              .formatted(trade.when().date(), position.token(), latest));
    }
    if (latest != null && hasLocalPrices == terms.localUnitPrice().isEmpty()) {
      throw new BadRow(
          "either every trade of %s has a local price or none has, and the earlier ones %s"
              .formatted(position.token(), hasLocalPrices ? "do" : "do not"));
    }
    if (amountIsKnown && !terms.buy() && amount.compareTo(new BigDecimal(terms.quantity())) < 0) {
      throw new BadRow(
          "it sells %s %s on %s, when only %s are held%s"
              .formatted(
                  terms.quantity(),
                  position.token(),
                  trade.when().date(),
                  plainAmount(),
                  orderHint));
    }
  }

  /** After one refusal its later trades cannot be judged. */
  void markRefused() {
    refused = true;
  }

  boolean isRefused() {
    return refused;
  }

  public ObjectNode summary(boolean amountIsKnown) {
    return object(
        "account",
        position.account(),
        "token",
        position.token(),
        "buys",
        buys,
        "sales",
        sales,
        "latest",
        latest,
        "amount",
        amountIsKnown ? plainAmount() : null);
  }

  private String plainAmount() {
    return amount.stripTrailingZeros().toPlainString();
  }
}
