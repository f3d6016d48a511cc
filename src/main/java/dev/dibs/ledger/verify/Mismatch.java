package dev.dibs.ledger.verify;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A day whose snapshot does not follow from the journal.
 *
 * @param checkpoint if the fault is in the checkpoint after the transaction at this place instead
 * @param transaction if it is in what is stored for this split or side of a transfer instead
 */
public record Mismatch(
    String account,
    String token,
    LocalDate date,
    Kind kind,
    List<Field> fields,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long checkpoint,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String transaction) {
  /** What is wrong with the day. */
  public enum Kind {
    /** It has transactions and no snapshot. */
    MISSING,
    /** It has a snapshot and no transactions. */
    UNEXPECTED,
    /** The snapshot has other values, which are in the fields. */
    DIFFERENT
  }

  /** A value that differs, unrounded. */
  public record Field(String field, @Nullable String stored, @Nullable String expected) {
    /** Adds the field to the list if its two values differ. */
    static void note(
        List<Field> fields, String field, @Nullable String stored, @Nullable String expected) {
      if (!Objects.equals(stored, expected)) {
        fields.add(new Field(field, stored, expected));
      }
    }

    static String text(BigDecimal value) {
      return value.stripTrailingZeros().toPlainString();
    }
  }
}
