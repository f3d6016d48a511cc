package dev.dibs.ledger.verify;

import dev.dibs.api.json.Wire;
import dev.dibs.ledger.Side;
import io.vertx.sqlclient.Row;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A transaction as dibs.journal_to_verify gives it. All is text, since a journal that was tampered
 * with can hold anything.
 *
 * @param side null if it is voided
 * @param derived a split's ratio and stored change, or a transfer's {@link #SIDE_FIELDS}
 * @param counterpart the same fields of the transfer's other side
 */
record Entry(
    @Nullable Side side,
    List<@Nullable String> values,
    List<@Nullable String> derived,
    List<@Nullable String> counterpart,
    boolean isTransfer) {
  /** As dibs.audited_side gives them. */
  private static final List<String> SIDE_FIELDS =
      List.of("transfer", "date", "voided", "cost", "localCost", "currency", "localCurrency");

  /** A voided transfer moves nothing, so its sides need agree only in the fields before this. */
  private static final int COST = SIDE_FIELDS.indexOf("cost");

  private static final int QUANTITY = 0;
  private static final int UNIT_PRICE = 1;
  private static final int FEE = 2;
  private static final int LOCAL_UNIT_PRICE = 3;
  private static final int LOCAL_FEE = 4;
  private static final int TOTAL = 5;
  private static final int LOCAL_TOTAL = 6;
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");

  static Entry of(Row row) {
    String side = row.getString("side");
    return new Entry(
        side.equals("void")
            ? null
            : Stream.of(Side.values())
                .filter(known -> Wire.nameOf(known).equals(side))
                .findFirst()
                .orElse(Side.SELL),
        Arrays.asList(row.getArrayOfStrings("decimals")),
        sideFields(row, "derived"),
        sideFields(row, "counterpart"),
        row.getValue("counterpart") != null);
  }

  boolean hasLocalPrices() {
    return values.get(LOCAL_UNIT_PRICE) != null;
  }

  Recount applyTo(Recount before) {
    if (side == null) {
      return before;
    }
    boolean receives = side == Side.TRANSFER_IN;
    return before.after(
        side,
        quantity(before),
        receives ? numberOrZero(derived.get(COST)) : worth(UNIT_PRICE, TOTAL),
        numberOrZero(values.get(FEE)),
        receives ? numberOrZero(derived.get(COST + 1)) : worth(LOCAL_UNIT_PRICE, LOCAL_TOTAL),
        numberOrZero(values.get(LOCAL_FEE)));
  }

  /** Where what is stored for it disagrees with the recount, or with the other side. */
  List<Mismatch.Field> faults(Recount before, Recount after) {
    List<Mismatch.Field> fields = new ArrayList<>();
    if (ratio() != null) {
      Mismatch.Field.note(
          fields, "quantity", derived.get(1), Mismatch.Field.text(quantity(before)));
    }
    if (side == Side.TRANSFER_OUT) {
      Mismatch.Field.note(
          fields, "cost", derived.get(COST), released(before.money(), after.money()));
      Mismatch.Field.note(
          fields, "localCost", derived.get(COST + 1), released(before.local(), after.local()));
    }
    int shared = !isTransfer ? 0 : side == null ? COST : SIDE_FIELDS.size();
    for (int i = 0; i < shared; i++) {
      Mismatch.Field.note(
          fields, "counterpart." + SIDE_FIELDS.get(i), counterpart.get(i), derived.get(i));
    }
    return fields;
  }

  private @Nullable String ratio() {
    return side == Side.SPLIT ? derived.get(0) : null;
  }

  private BigDecimal quantity(Recount before) {
    String ratio = ratio();
    if (ratio == null) {
      return numberOrZero(values.get(QUANTITY));
    }
    String[] parts = ratio.split(":", 2);
    return before.changeBy(numberOrZero(parts[0]), numberOrZero(parts[parts.length - 1]));
  }

  private BigDecimal worth(int unitPrice, int total) {
    return values.get(total) != null
        ? numberOrZero(values.get(total))
        : numberOrZero(values.get(QUANTITY)).multiply(numberOrZero(values.get(unitPrice)));
  }

  private static @Nullable String released(
      Recount.@Nullable Money before, Recount.@Nullable Money after) {
    return before == null || after == null
        ? null
        : Mismatch.Field.text(before.cost().subtract(after.cost()));
  }

  /** Filled up with nulls where the row has fewer, or none. */
  private static List<@Nullable String> sideFields(Row row, String column) {
    String[] given = row.getArrayOfStrings(column);
    return Arrays.asList(Arrays.copyOf(given == null ? new String[0] : given, SIDE_FIELDS.size()));
  }

  /** As a zero, a NaN still shows in the snapshots. */
  private static BigDecimal numberOrZero(@Nullable String text) {
    return text != null && NUMBER.matcher(text).matches() ? new BigDecimal(text) : BigDecimal.ZERO;
  }
}
