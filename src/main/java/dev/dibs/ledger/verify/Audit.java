package dev.dibs.ledger.verify;

import dev.dibs.api.json.Wire;
import dev.dibs.ledger.Position;
import dev.dibs.ledger.Side;
import io.vertx.sqlclient.Row;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks the rows of dibs.audit_journal, recounting the journal and comparing each snapshot. */
final class Audit {
  private final List<Mismatch> mismatches = new ArrayList<>();
  private Progress progress;
  private int checked;

  Audit(Progress from) {
    this.progress = from;
  }

  void read(Row row) {
    switch (row.getString("kind")) {
      case "position" ->
          enter(
              new Position(row.getString("account"), row.getString("token")),
              row.getLong("revision"));
      case "transaction" -> count(row);
      case "stray" ->
          report(
              row.getLocalDate("date"), Mismatch.Kind.UNEXPECTED, List.of(), row.getLong("place"));
      default -> compare(row.getLocalDate("date"), row.getArrayOfStrings("decimals"));
    }
  }

  /** There are no more rows, so a day that still has no snapshot has none. */
  void finish() {
    closeDayBefore(LocalDate.MAX);
  }

  List<Mismatch> mismatches() {
    return mismatches;
  }

  int checked() {
    return checked;
  }

  Progress progress() {
    return progress;
  }

  private void enter(Position position, long revision) {
    if (!position.equals(progress.position())) {
      finish();
      progress = Progress.start(position, revision);
    } else if (revision != progress.revision()) {
      progress = Progress.start(position, revision);
    }
  }

  private void count(Row row) {
    LocalDate day = row.getLocalDate("date");
    closeDayBefore(day);
    @Nullable String[] values = row.getArrayOfStrings("decimals");
    Recount recount = progress.place() == 0 ? Recount.start(values[3] != null) : progress.recount();
    String side = row.getString("side");
    if (!side.equals("void")) {
      recount =
          recount.after(
              Stream.of(Side.values())
                  .filter(known -> Wire.nameOf(known).equals(side))
                  .findFirst()
                  .orElse(Side.SELL),
              numberOrZero(values[0]),
              worth(values[0], values[1], values[5]),
              numberOrZero(values[2]),
              worth(values[0], values[3], values[6]),
              numberOrZero(values[4]));
    }
    progress = progress.counted(row.getLong("place"), day, recount);
    @Nullable String[] checkpoint = row.getArrayOfStrings("checkpoint");
    List<Mismatch.Field> fields =
        checkpoint == null ? List.of() : differences(checkpoint, recount.values());
    if (!fields.isEmpty()) {
      report(day, Mismatch.Kind.DIFFERENT, fields, progress.place());
    }
  }

  private static BigDecimal worth(
      @Nullable String quantity, @Nullable String unitPrice, @Nullable String total) {
    return total != null
        ? numberOrZero(total)
        : numberOrZero(quantity).multiply(numberOrZero(unitPrice));
  }

  private void compare(LocalDate day, @Nullable String[] stored) {
    closeDayBefore(day);
    checked++;
    if (day.equals(progress.day())) {
      List<Mismatch.Field> fields = differences(stored, progress.recount().values());
      if (!fields.isEmpty()) {
        report(day, Mismatch.Kind.DIFFERENT, fields, null);
      }
    } else {
      report(day, Mismatch.Kind.UNEXPECTED, List.of(), null);
    }
    progress = progress.checked(day);
  }

  private void closeDayBefore(LocalDate next) {
    LocalDate open = progress.openDay();
    if (open != null && open.isBefore(next)) {
      report(open, Mismatch.Kind.MISSING, List.of(), null);
    }
  }

  private void report(
      LocalDate day, Mismatch.Kind kind, List<Mismatch.Field> fields, @Nullable Long checkpoint) {
    mismatches.add(
        new Mismatch(
            progress.position().account(),
            progress.position().token(),
            day,
            kind,
            fields,
            checkpoint));
  }

  private static List<Mismatch.Field> differences(
      @Nullable String[] stored, List<BigDecimal> recounted) {
    List<Mismatch.Field> fields = new ArrayList<>();
    for (int i = 0; i < stored.length; i++) {
      String expected =
          i < recounted.size() ? recounted.get(i).stripTrailingZeros().toPlainString() : null;
      if (!Objects.equals(stored[i], expected)) {
        fields.add(new Mismatch.Field(Recount.FIELDS.get(i), stored[i], expected));
      }
    }
    return fields;
  }

  /** A journal that was tampered with can hold NaN. As a zero it still shows in the snapshots. */
  private static BigDecimal numberOrZero(@Nullable String text) {
    return text == null || !Character.isDigit(text.charAt(text.length() - 1))
        ? BigDecimal.ZERO
        : new BigDecimal(text);
  }
}
