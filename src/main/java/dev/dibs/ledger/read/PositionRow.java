package dev.dibs.ledger.read;

import dev.dibs.ledger.Balance;
import dev.dibs.ledger.Position;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.hibernate.annotations.Immutable;
import org.jspecify.annotations.Nullable;

/** A row of dibs.position. */
@Entity
@Immutable
@Table(name = "position")
public class PositionRow {
  @Id String foldedName;
  String account;
  String token;
  boolean hasLocalPrices;
  @Nullable String currency;
  @Nullable String localCurrency;

  /** Its balance before the first transaction. */
  Balance empty(Position position, @Nullable LocalDate date) {
    BigDecimal zero = BigDecimal.ZERO;
    BigDecimal local = hasLocalPrices ? zero : null;
    return new Balance(
        position.account(),
        position.token(),
        date,
        zero,
        zero,
        zero,
        zero,
        local,
        local,
        local,
        currency,
        localCurrency);
  }
}
