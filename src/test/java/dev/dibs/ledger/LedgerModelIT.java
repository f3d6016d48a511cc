package dev.dibs.ledger;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Predicts each reply with fractions that are never rounded. The model keeps a mean and derives the
 * cost, the other way round from the ledger.
 */
class LedgerModelIT {
  private final Account account = Account.fresh();
  private final List<String> ids = new ArrayList<>();
  private List<ObjectNode> journal = List.of();
  private final Set<String> outcomes = new HashSet<>();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void randomPostsAndCorrectionsAgreeWithExactFractions(long seed) {
    Random random = new Random(seed);
    LocalDate date = LocalDate.of(2020, 1, 1);
    for (int step = 0; step < 70; step++) {
      if (journal.size() > 3 && random.nextInt(4) == 0) {
        correct(random);
      } else {
        date = date.plusDays(random.nextInt(4) / 3);
        post(random, date, step > 5 && random.nextInt(4) == 0);
      }
    }

    assertThat(account.snapshots("X")).isEqualTo(predict(journal).orElseThrow());
    assertThat(account.mismatches()).isEmpty();
    assertThat(account.transactions())
        .map(listed -> text(listed, "id"))
        .isEqualTo(
            inOrder(journal).stream()
                .map(
                    post ->
                        ids.get(
                            IntStream.range(0, ids.size())
                                .filter(i -> journal.get(i) == post)
                                .findFirst()
                                .orElseThrow()))
                .toList());
    assertThat(outcomes).containsExactlyInAnyOrder("posted", "backdated", "corrected", "refused");
  }

  private void post(Random random, LocalDate date, boolean backdate) {
    ObjectNode post = account.request("token", "X", "date", date);
    if (backdate) {
      post.put("date", date.minusDays(random.nextInt(8)).toString())
          .put("backdate", true)
          .put("reason", "found late");
    }
    post.setAll(
        randomValues(
            random,
            List.of("buy", "buy", "buy", "buy", "sell", "sell", "withdrawal", "split")
                .get(random.nextInt(8))));
    if (random.nextInt(12) == 0 && hasPrices(post) && !account.amount("X").equals("0")) {
      post.put("side", "sell").put("quantity", account.amount("X"));
    }
    List<ObjectNode> next = new ArrayList<>(journal);
    next.add(post);

    Reply reply = Shared.instance(random.nextInt(2)).send("post-transaction", post);
    if (isAcceptedAsPredicted(reply, next)) {
      ids.add(text(reply.json(), "id"));
      outcomes.add(backdate ? "backdated" : "posted");
    }
  }

  private void correct(Random random) {
    int index = random.nextInt(journal.size());
    ObjectNode change = obj("void", random.nextInt(4) == 0);
    if (!change.required("void").asBoolean()) {
      String side = text(journal.get(index), "side");
      ObjectNode values =
          randomValues(
              random,
              side.equals("split")
                  ? side
                  : List.of("buy", "buy", "sell", "withdrawal").get(random.nextInt(4)));
      change.set("quantity", values.required("quantity"));
      boolean whole = !hasPrices(values) || !hasPrices(journal.get(index));
      for (Map.Entry<String, JsonNode> value : values.properties()) {
        if (whole || random.nextBoolean()) {
          change.set(value.getKey(), value.getValue());
        }
      }
    }
    List<ObjectNode> next = new ArrayList<>(journal);
    ObjectNode corrected = journal.get(index).deepCopy();
    for (List<String> forms :
        List.of(List.of("unitPrice", "total"), List.of("localUnitPrice", "localTotal"))) {
      if (forms.stream().anyMatch(change::has)) {
        corrected.remove(forms);
      }
    }
    next.set(index, corrected.setAll(change));

    change.put("id", ids.get(index)).put("reason", "at random");
    if (isAcceptedAsPredicted(Shared.a().send("correct-transaction", change), next)) {
      assertThat(account.snapshots("X")).isEqualTo(predict(journal).orElseThrow());
      outcomes.add("corrected");
    }
  }

  private boolean isAcceptedAsPredicted(Reply reply, List<ObjectNode> next) {
    Optional<List<JsonNode>> predicted = predict(next);
    if (predicted.isEmpty()) {
      reply.assertProblem(409, "insufficient_balance");
      outcomes.add("refused");
      return false;
    }
    List<JsonNode> snapshots = predicted.get();
    assertThat(reply.ok().required("balance")).isEqualTo(snapshots.get(snapshots.size() - 1));
    journal = next;
    return true;
  }

  private static ObjectNode randomValues(Random random, String side) {
    ObjectNode values = obj("side", side);
    List<String> fields =
        !hasPrices(values)
            ? List.of("quantity")
            : List.of(
                "quantity",
                random.nextBoolean() ? "unitPrice" : "total",
                random.nextBoolean() ? "localUnitPrice" : "localTotal",
                "fee",
                "localFee");
    for (String field : fields) {
      int places = random.nextInt(25);
      int bits = (places + random.nextInt(7)) * 3;
      BigInteger digits = new BigInteger(bits, random).add(BigInteger.ONE);
      values.put(
          field,
          new BigDecimal(
                  side.equals("split") && random.nextBoolean() ? digits.negate() : digits, places)
              .toPlainString());
    }
    return values;
  }

  /** Each day's snapshot, or nothing if the amount goes below zero on the way. */
  private Optional<List<JsonNode>> predict(List<ObjectNode> transactions) {
    Map<String, JsonNode> days = new TreeMap<>();
    Fraction amount = Fraction.ZERO;
    Money money = new Money(Fraction.ZERO, Fraction.ZERO);
    Money local = money;
    for (ObjectNode transaction : inOrder(transactions)) {
      if (!transaction.path("void").asBoolean()) {
        Fraction quantity = Fraction.of(text(transaction, "quantity"));
        String side = text(transaction, "side");
        if (side.equals("split")
            && (amount.numerator().signum() == 0
                || amount.plus(quantity).numerator().signum() <= 0)) {
          return Optional.empty();
        }
        money = money.after(transaction, List.of("unitPrice", "total", "fee"), amount);
        local =
            local.after(transaction, List.of("localUnitPrice", "localTotal", "localFee"), amount);
        amount = side.matches("buy|split") ? amount.plus(quantity) : amount.minus(quantity);
      }
      if (amount.numerator().signum() < 0) {
        return Optional.empty();
      }
      String date = text(transaction, "date");
      days.put(
          date,
          account
              .request("token", "X", "date", date, "amount", amount.rounded(24))
              .put("meanPrice", money.mean().rounded(18))
              .put("cost", money.mean().times(amount).rounded(18))
              .put("realizedGain", money.gain().rounded(18))
              .put("localMeanPrice", local.mean().rounded(18))
              .put("localCost", local.mean().times(amount).rounded(18))
              .put("localRealizedGain", local.gain().rounded(18)));
    }
    return Optional.of(List.copyOf(days.values()));
  }

  private static List<ObjectNode> inOrder(List<ObjectNode> posted) {
    return posted.stream().sorted(Comparator.comparing(post -> text(post, "date"))).toList();
  }

  private static boolean hasPrices(JsonNode transaction) {
    return text(transaction, "side").matches("buy|sell");
  }

  private record Money(Fraction mean, Fraction gain) {
    /** The fields are the unit price, the total and the fee. */
    Money after(JsonNode transaction, List<String> fields, Fraction held) {
      Fraction quantity = Fraction.of(text(transaction, "quantity"));
      String side = text(transaction, "side");
      if (!hasPrices(transaction)) {
        return side.equals("split")
            ? new Money(mean.times(held).over(held.plus(quantity)), gain)
            : this;
      }
      Fraction worth =
          transaction.has(fields.get(1))
              ? Fraction.of(text(transaction, fields.get(1)))
              : Fraction.of(text(transaction, fields.get(0))).times(quantity);
      Fraction fee = Fraction.of(text(transaction, fields.get(2)));
      if (side.equals("buy")) {
        return new Money(mean.times(held).plus(worth).plus(fee).over(held.plus(quantity)), gain);
      }
      return new Money(mean, gain.plus(worth).minus(mean.times(quantity)).minus(fee));
    }
  }
}
