package dev.dibs.ledger.model;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a journal must lead to, in fractions that are never rounded. It keeps a mean and derives the
 * cost, the other way round from the ledger, and always works from the very beginning.
 *
 * <p>The journal is in the order posted. An entry has a listed transaction's fields, a number `n`
 * of its own and, on both sides of a transfer, the sender's number as `transfer`.
 */
final class Books {
  private static final List<String> MAIN = List.of("unitPrice", "total", "fee");
  private static final List<String> LOCAL = List.of("localUnitPrice", "localTotal", "localFee");

  private final Map<Position, Holding> holdings = new HashMap<>();
  private final Map<Position, TreeMap<String, ObjectNode>> days = new HashMap<>();
  private final Map<String, List<Fraction>> costsMoved = new HashMap<>();
  private final Map<String, Fraction> heldBeforeFixedSplits = new HashMap<>();
  private boolean overdrawn;

  record Position(String account, String token) {
    static Position of(JsonNode entry) {
      return new Position(text(entry, "account"), text(entry, "token"));
    }

    ObjectNode json() {
      return obj("account", account, "token", token);
    }
  }

  private record Holding(Fraction amount, Money money, Money local) {
    static final Holding NONE = new Holding(Fraction.ZERO, Money.NONE, Money.NONE);
  }

  Books(List<ObjectNode> journal) {
    journal.stream()
        .sorted(Comparator.comparing(entry -> text(entry, "date")))
        .forEach(this::count);
  }

  /** Whether an amount went below zero, or a split had nothing before or after it. */
  boolean isOverdrawn() {
    return overdrawn;
  }

  /** Whether a split by quantity that both journals have follows another amount in this one. */
  boolean movesASplitOf(Books earlier) {
    return heldBeforeFixedSplits.entrySet().stream()
        .anyMatch(
            split ->
                !earlier
                    .heldBeforeFixedSplits
                    .getOrDefault(split.getKey(), split.getValue())
                    .equals(split.getValue()));
  }

  /** Without the currencies, which are no part of the arithmetic. */
  List<ObjectNode> snapshots(Position position) {
    return new ArrayList<>(days.getOrDefault(position, new TreeMap<>()).values());
  }

  Fraction amount(Position position) {
    return holdings.getOrDefault(position, Holding.NONE).amount();
  }

  /** The cost and the local cost, as a reply has them. */
  List<String> costsMoved(String transfer) {
    return moved(transfer).stream().map(cost -> cost.rounded(18)).toList();
  }

  private List<Fraction> moved(String transfer) {
    return costsMoved.getOrDefault(transfer, List.of(Fraction.ZERO, Fraction.ZERO));
  }

  private void count(ObjectNode entry) {
    Position position = Position.of(entry);
    Holding held = holdings.getOrDefault(position, Holding.NONE);
    if (!entry.path("voided").asBoolean()) {
      held = after(held, entry);
      holdings.put(position, held);
    }
    days.computeIfAbsent(position, first -> new TreeMap<>())
        .put(
            text(entry, "date"),
            position
                .json()
                .put("date", text(entry, "date"))
                .put("amount", held.amount().rounded(24))
                .put("meanPrice", held.money().mean().rounded(18))
                .put("cost", held.money().mean().times(held.amount()).rounded(18))
                .put("realizedGain", held.money().gain().rounded(18))
                .put("localMeanPrice", held.local().mean().rounded(18))
                .put("localCost", held.local().mean().times(held.amount()).rounded(18))
                .put("localRealizedGain", held.local().gain().rounded(18)));
  }

  private Holding after(Holding held, ObjectNode entry) {
    String side = text(entry, "side");
    Fraction before = held.amount();
    Fraction amount = amountAfter(before, entry);
    if (side.equals("split") && !entry.has("ratio")) {
      heldBeforeFixedSplits.put(text(entry, "n"), before);
    }
    overdrawn |=
        amount.signum() < 0 || (side.equals("split") && before.signum() * amount.signum() == 0);
    if (overdrawn) {
      // The amounts still matter, for the splits.
      return new Holding(amount, Money.NONE, Money.NONE);
    }
    Fraction sent = before.minus(amount);
    if (side.equals("transfer_out")) {
      costsMoved.put(
          text(entry, "transfer"),
          List.of(held.money().mean().times(sent), held.local().mean().times(sent)));
    }
    List<Fraction> arriving = moved(entry.path("transfer").asText());
    return new Holding(
        amount,
        held.money().after(entry, MAIN, before, amount, arriving.get(0)),
        held.local().after(entry, LOCAL, before, amount, arriving.get(1)));
  }

  private static Fraction amountAfter(Fraction held, JsonNode entry) {
    if (entry.has("ratio")) {
      String[] parts = text(entry, "ratio").split(":", 2);
      return Fraction.of(held.times(Fraction.of(parts[0])).over(Fraction.of(parts[1])).rounded(24));
    }
    Fraction quantity = Fraction.of(text(entry, "quantity"));
    return text(entry, "side").matches("buy|split|transfer_in")
        ? held.plus(quantity)
        : held.minus(quantity);
  }

  private record Money(Fraction mean, Fraction gain) {
    static final Money NONE = new Money(Fraction.ZERO, Fraction.ZERO);

    /** The fields are the unit price, the total and the fee. */
    Money after(
        JsonNode entry, List<String> fields, Fraction before, Fraction after, Fraction arriving) {
      Fraction cost = mean.times(before);
      return switch (text(entry, "side")) {
        case "split" -> new Money(cost.over(after), gain);
        case "transfer_in" -> new Money(cost.plus(arriving).over(after), gain);
        case "buy" ->
            new Money(cost.plus(worth(entry, fields)).plus(fee(entry, fields)).over(after), gain);
        case "sell" ->
            new Money(
                mean,
                gain.plus(worth(entry, fields))
                    .minus(mean.times(before.minus(after)))
                    .minus(fee(entry, fields)));
        default -> this;
      };
    }

    private static Fraction worth(JsonNode entry, List<String> fields) {
      return entry.has(fields.get(1))
          ? Fraction.of(text(entry, fields.get(1)))
          : Fraction.of(text(entry, fields.get(0))).times(Fraction.of(text(entry, "quantity")));
    }

    private static Fraction fee(JsonNode entry, List<String> fields) {
      return Fraction.of(text(entry, fields.get(2)));
    }
  }
}
