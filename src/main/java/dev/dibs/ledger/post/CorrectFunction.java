package dev.dibs.ledger.post;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.dibs.api.Ids;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Wire;
import dev.dibs.db.Database;
import dev.dibs.ledger.Balance;
import dev.dibs.ledger.Decimals;
import dev.dibs.ledger.Side;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** correct-transaction. */
@Singleton
public class CorrectFunction {

  private static final String CORRECT =
      """
      select %s from dibs.correct_values($1, $2, $3, $4,
        $5::text::numeric, $6::text::numeric, $7::text::numeric, $8::text::numeric, $9::text::numeric, $10::text::numeric, $11::text::numeric) b
      """
          .formatted(Balance.columnsOf("b"));

  /** A value that is left out stays as it is. A void of false restores a voided transaction. */
  public record CorrectRequest(
      String id,
      String reason,
      @JsonProperty("void") @Nullable Boolean voided,
      @Nullable Side side,
      @Nullable BigDecimal quantity,
      @Nullable BigDecimal unitPrice,
      @Nullable BigDecimal localUnitPrice,
      @Nullable BigDecimal fee,
      @Nullable BigDecimal localFee,
      @Nullable BigDecimal total,
      @Nullable BigDecimal localTotal) {
    public CorrectRequest {
      Post.checkReason(reason);
      // With no side given, only the database knows whether this is a split.
      if (side != null && side != Side.SPLIT) {
        Decimals.checkPositive("quantity", quantity);
      }
      new Prices(unitPrice, total, fee, localUnitPrice, localTotal, localFee).check(side);
    }
  }

  /** The position's latest balance. */
  public record Corrected(Balance balance) {}

  private final Database database;

  CorrectFunction(Database database) {
    this.database = database;
  }

  @Funq("correct-transaction")
  @Requires(Scope.ADMIN)
  public Uni<Corrected> correct(CorrectRequest request) {
    Side side = request.side();
    Tuple arguments =
        Tuple.of(Ids.parse(request.id(), "transaction"), request.reason())
            .addBoolean(request.voided())
            .addString(side == null ? null : Wire.nameOf(side))
            .addString(Decimals.text(request.quantity()))
            .addString(Decimals.text(request.unitPrice()))
            .addString(Decimals.text(request.localUnitPrice()))
            .addString(Decimals.text(request.fee()))
            .addString(Decimals.text(request.localFee()))
            .addString(Decimals.text(request.total()))
            .addString(Decimals.text(request.localTotal()));
    // A correction can replay for a second or so, so corrections share a few connections.
    return database
        .callOne(CORRECT, arguments, "ledger corrections")
        .map(row -> new Corrected(Balance.of(row)));
  }
}
