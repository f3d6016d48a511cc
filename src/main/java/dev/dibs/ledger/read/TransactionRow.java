package dev.dibs.ledger.read;

import dev.dibs.api.json.Values;
import dev.dibs.ledger.Side;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.hibernate.annotations.Immutable;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** A row of the view dibs.corrected_transaction. */
@Entity
@Immutable
@Table(name = "corrected_transaction")
public class TransactionRow {
  /** As many as the view dibs.transaction_version has. */
  private static final int LISTED_CORRECTIONS = 100;

  @Id long id;
  long place;
  Instant postedAt;

  @JdbcTypeCode(SqlTypes.LOCAL_DATE)
  LocalDate date;

  String account;
  String token;
  String side;
  BigDecimal quantity;
  BigDecimal unitPrice;
  @Nullable BigDecimal localUnitPrice;
  BigDecimal fee;
  BigDecimal localFee;
  @Nullable String key;
  boolean voided;
  int corrections;
  @Nullable BigDecimal total;
  @Nullable BigDecimal localTotal;
  @Nullable String reason;

  /** The most that it can add to a reply: 3 bytes a char of a name, and 6 a char of a reason. */
  int replyBytesAtMost() {
    int names = account.length() + token.length() + (key == null ? 0 : key.length());
    return 1400
        + 3 * names
        + (reason == null ? 0 : 6 * reason.length())
        + 6800 * Math.min(corrections, LISTED_CORRECTIONS);
  }

  /** The versions are its original and then its corrections, or none if it was never corrected. */
  Transaction toTransaction(List<VersionRow> versions) {
    return new Transaction(
        String.valueOf(id),
        account,
        token,
        Values.constant(Side.class, side),
        quantity,
        unitPrice,
        localUnitPrice,
        fee,
        localUnitPrice == null ? null : localFee,
        date,
        key,
        postedAt,
        voided,
        corrections,
        versions.stream().skip(1).map(VersionRow::toCorrection).toList(),
        versions.isEmpty() ? null : versions.get(0).toOriginal(),
        total,
        localTotal,
        reason);
  }
}
