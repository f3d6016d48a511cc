package dev.dibs.ledger.verify;

import dev.dibs.api.Ids;
import dev.dibs.api.json.Page;
import dev.dibs.ledger.Days;
import dev.dibs.ledger.Position;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far verify-ledger has come in one position. It is also the cursor, so a call can stop in the
 * middle of a day however many transactions that day has.
 *
 * @param revision the position's count of corrections and backdatings; after another, the recount
 *     starts again
 * @param place of the last transaction counted, or 0
 * @param day of that transaction
 * @param checkedThrough the day of the last snapshot seen
 */
record Progress(
    Position position,
    long revision,
    long place,
    @Nullable LocalDate day,
    @Nullable LocalDate checkedThrough,
    Recount recount) {
  /** No name has a control character. */
  private static final String SEPARATOR = "\n";

  private static final int HEADER_PARTS = 6;
  private static final Pattern PLAIN_DECIMAL = Pattern.compile("-?\\d{1,200}(\\.\\d{1,200})?");

  static Progress start(Position position, long revision) {
    return new Progress(position, revision, 0, null, null, Recount.start(false));
  }

  static Progress parse(String sortKey) {
    List<String> parts = List.of(sortKey.split(SEPARATOR, -1));
    List<String> values = parts.subList(Math.min(HEADER_PARTS, parts.size()), parts.size());
    boolean complete =
        values.size() == Recount.start(false).values().size()
            || values.size() == Recount.FIELDS.size();
    if (!complete || !values.stream().allMatch(PLAIN_DECIMAL.asMatchPredicate())) {
      throw Page.badCursor();
    }
    return new Progress(
        new Position(parts.get(0), parts.get(1)),
        Ids.numberOrZero(parts.get(2)),
        Ids.numberOrZero(parts.get(3)),
        dayOrNull(parts.get(4)),
        dayOrNull(parts.get(5)),
        Recount.of(values.stream().map(BigDecimal::new).toList()));
  }

  String toCursor() {
    Stream<String> header =
        Stream.of(
            position.account(),
            position.token(),
            String.valueOf(revision),
            String.valueOf(place),
            Objects.toString(day, ""),
            Objects.toString(checkedThrough, ""));
    Stream<String> values = recount.values().stream().map(BigDecimal::toPlainString);
    return Page.cursor(Stream.concat(header, values).collect(Collectors.joining(SEPARATOR)));
  }

  Progress counted(long newPlace, LocalDate newDay, Recount newRecount) {
    return new Progress(position, revision, newPlace, newDay, checkedThrough, newRecount);
  }

  Progress checked(LocalDate snapshotDay) {
    return new Progress(position, revision, place, day, snapshotDay, recount);
  }

  /** The day that has been counted and has shown no snapshot yet, if there is one. */
  @Nullable LocalDate openDay() {
    return day != null && (checkedThrough == null || day.isAfter(checkedThrough)) ? day : null;
  }

  private static @Nullable LocalDate dayOrNull(String text) {
    return text.isEmpty() ? null : Days.fromCursor(text);
  }
}
