package dev.dibs.importer.post;

import static dev.dibs.importer.post.Readings.MINUTES_A_DAY;

import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Terms;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds new rows whose order the ledger may have in another state, as when it has been filled
 * further. Such a transaction was imported, and no row of the file accounts for it. Many were
 * posted with no id, so their time and their absence from the file count as signs too.
 */
final class Orders {
  /** How long an order is taken to stay open. */
  private static final int OPEN_DAYS = 90;

  /** How far further fills are taken to move an order's mean price, as a part of it. */
  private static final double PRICE_DRIFT = 0.1;

  /** A key's minute may be in UTC, and its transaction's day that of any zone. */
  private static final int WIDEST_OFFSET = 14 * 60;

  /** The rows that are tried for one transaction, so that a busy day does not cost its square. */
  private static final int MOST_CANDIDATES = 100;

  /** Why a row may be a transaction's order, the strongest sign first. */
  enum Sign {
    /** The transaction has been corrected to the row. */
    CORRECTION,
    ID,
    /** They have the same minute, or the same day where one has no time. */
    TIME,
    /** The file reaches back past the transaction, and has a larger trade in place of it. */
    GAP
  }

  /** Roughly, since it is only compared. */
  record Size(double quantity, double price) {
    static Size of(Terms terms) {
      double quantity = terms.side().isPriced() ? Double.parseDouble(terms.quantity()) : 0;
      return new Size(quantity, quantity == 0 ? 0 : terms.gross().doubleValue() / quantity);
    }

    boolean mayGrowTo(Size other) {
      return quantity < other.quantity && Math.abs(price - other.price) <= PRICE_DRIFT * price;
    }
  }

  record Row(int place, Trade trade, String id, Size size) {}

  /** The rival is the id of another transaction that fits the row as well. It may be empty. */
  record Match(Row row, Posted posted, Sign sign, String rival) {}

  /** The rows of one position that wait to be examined. */
  private record Rows(
      Map<String, List<Row>> byId,
      TreeMap<Long, List<Row>> byMinute,
      TreeMap<LocalDate, List<Row>> byDay) {
    Stream<Row> between(LocalDate first, LocalDate last) {
      return byDay.subMap(first, true, last, true).values().stream().flatMap(List::stream);
    }
  }

  private final History history;
  private final String layout;
  private final Consumer<Match> settle;
  private final Map<Position, Rows> waiting = new LinkedHashMap<>();
  private final Map<Integer, Match> matches = new TreeMap<>();

  private final Set<String> claimed = new HashSet<>();
  private final Map<Position, LocalDate> firstNew = new HashMap<>();

  private int seen;

  /** Whether the walk through a journal has passed a transaction that the file has. */
  private boolean reached;

  Orders(History history, String layout, Consumer<Match> settle) {
    this.history = history;
    this.layout = layout;
    this.settle = settle;
  }

  /** Takes the trades that the ledger has under no key or reading, oldest first. */
  void see(Trade trade, int place) {
    Position position = trade.position();
    LocalDate latest = history.of(position).latest;
    if (latest == null || history.of(position).unmatched == 0 || !Keys.isImported(trade.key())) {
      return;
    }
    firstNew.putIfAbsent(position, trade.date());
    String id = Keys.idIn(Keys.tagOf(layout, trade.origin().id()));
    boolean open = trade.side().isPriced() && !latest.plusDays(OPEN_DAYS).isBefore(trade.date());
    Set<Long> minutes = open ? new Readings(trade).times() : Set.of();
    boolean near =
        history.hasDay(position, trade.date())
            || minutes.stream()
                .anyMatch(
                    minute ->
                        history.hasDay(
                            position, LocalDate.ofEpochDay(Math.floorDiv(minute, MINUTES_A_DAY))));
    if (near
        || history.hasId(position, id)
        || (open && !history.overlapFrom(position).isAfter(latest))) {
      Row row = new Row(place, trade, id, Size.of(trade.terms()));
      Rows rows =
          waiting.computeIfAbsent(
              position, p -> new Rows(new HashMap<>(), new TreeMap<>(), new TreeMap<>()));
      index(rows.byId, id, row);
      index(rows.byDay, trade.date(), row);
      minutes.forEach(minute -> index(rows.byMinute, minute, row));
      if (++seen % Lookalikes.SUSPECTS_AT_ONCE == 0) {
        examine();
      }
    }
  }

  void examine() {
    for (Sign sign : Sign.values()) {
      waiting.forEach(
          (position, rows) -> {
            reached = false;
            history.forEach(position, posted -> examine(posted, sign, rows));
          });
    }
    matches.values().forEach(settle);
    waiting.clear();
    matches.clear();
  }

  /**
   * Gives the transaction the first row that fits and is free. If none is, it is a rival for one.
   */
  private void examine(Posted posted, Sign sign, Rows rows) {
    reached |= history.isInFile(posted);
    if (history.isInFile(posted)
        || !Keys.isImported(posted.key())
        || claimed.contains(posted.id())) {
      return;
    }
    String id = Keys.idIn(Keys.tagIn(posted.key()));
    List<Row> fitting =
        candidates(posted, id, sign, rows)
            .filter(row -> row.trade.side() == posted.first().side())
            .filter(row -> id.isEmpty() || row.id.isEmpty() || id.equals(row.id))
            .limit(MOST_CANDIDATES)
            .toList();
    for (Row row : fitting) {
      if (matches.putIfAbsent(row.place, new Match(row, posted, sign, "")) == null) {
        claimed.add(posted.id());
        return;
      }
    }
    for (Row row : sign == Sign.CORRECTION ? List.<Row>of() : fitting) {
      matches.computeIfPresent(
          row.place,
          (place, held) ->
              held.sign == sign ? new Match(row, held.posted, sign, posted.id()) : held);
    }
  }

  private Stream<Row> candidates(Posted posted, String id, Sign sign, Rows rows) {
    LocalDate date = posted.date();
    Size size = Size.of(posted.first());
    return switch (sign) {
      case CORRECTION ->
          posted.corrected()
              ? rows.between(date, date).filter(row -> posted.agreesWith(row.trade.terms()))
              : Stream.of();
      case ID -> id.isEmpty() ? Stream.of() : rows.byId.getOrDefault(id, List.of()).stream();
      case TIME -> atItsTime(posted, size, rows);
      case GAP ->
          id.isEmpty() && (reached || history.overlapFrom(posted.position()).isBefore(date))
              ? rows.between(date, date.plusDays(OPEN_DAYS)).filter(row -> size.mayGrowTo(row.size))
              : Stream.of();
    };
  }

  private Stream<Row> atItsTime(Posted posted, Size size, Rows rows) {
    long start = posted.date().toEpochDay() * MINUTES_A_DAY;
    Stream<Row> sameMinute =
        rows
            .byMinute
            .subMap(start - WIDEST_OFFSET, start + MINUTES_A_DAY + WIDEST_OFFSET)
            .entrySet()
            .stream()
            .filter(minute -> minute.getKey() % MINUTES_A_DAY != 0 && posted.wasAt(minute.getKey()))
            .flatMap(minute -> minute.getValue().stream());
    boolean untimed = posted.wasAt(start);
    // A file that shares no trade with the ledger and has older ones is from another source.
    boolean foreign =
        history.overlapFrom(posted.position()).equals(LocalDate.MAX)
            && firstNew.getOrDefault(posted.position(), LocalDate.MAX).isBefore(posted.date());
    // Many orders share a day, so there the figures must fit as well.
    Stream<Row> sameDay =
        rows.between(posted.date(), posted.date())
            .filter(row -> untimed || !row.trade.when().timed())
            .filter(
                row ->
                    row.id.isEmpty()
                        ? !foreign && size.mayGrowTo(row.size)
                        : size.mayGrowTo(row.size) || row.size.mayGrowTo(size));
    return Stream.concat(sameMinute.filter(row -> row.size.quantity != size.quantity), sameDay);
  }

  private static <K> void index(Map<K, List<Row>> rows, K key, Row row) {
    rows.computeIfAbsent(key, unused -> new ArrayList<>()).add(row);
  }
}
