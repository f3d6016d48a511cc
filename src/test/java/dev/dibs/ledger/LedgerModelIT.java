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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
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
        post(random, date);
      }
    }

    assertThat(account.snapshots("X")).isEqualTo(predict(journal).orElseThrow());
    assertThat(account.mismatches()).isEmpty();
    assertThat(outcomes).containsExactlyInAnyOrder("posted", "corrected", "refused");
  }

  private void post(Random random, LocalDate date) {
    ObjectNode post = account.request("token", "X", "date", date);
    post.setAll(randomValues(random));
    if (random.nextInt(12) == 0 && !account.amount("X").equals("0")) {
      post.put("side", "sell").put("quantity", account.amount("X"));
    }
    List<ObjectNode> next = new ArrayList<>(journal);
    next.add(post);

    Reply reply = Shared.instance(random.nextInt(2)).send("post-transaction", post);
    if (isAcceptedAsPredicted(reply, next)) {
      ids.add(text(reply.json(), "id"));
      outcomes.add("posted");
    }
  }

  private void correct(Random random) {
    int index = random.nextInt(journal.size());
    ObjectNode change = obj("void", random.nextInt(4) == 0);
    if (!change.required("void").asBoolean()) {
      ObjectNode values = randomValues(random);
      change.set("quantity", values.required("quantity"));
      for (Map.Entry<String, JsonNode> value : values.properties()) {
        if (random.nextBoolean()) {
          change.set(value.getKey(), value.getValue());
        }
      }
    }
    List<ObjectNode> next = new ArrayList<>(journal);
    next.set(index, journal.get(index).deepCopy().setAll(change));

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

  private static ObjectNode randomValues(Random random) {
    ObjectNode values = obj("side", random.nextInt(5) < 2 ? "sell" : "buy");
    for (String field : List.of("quantity", "unitPrice", "localUnitPrice", "fee", "localFee")) {
      int places = random.nextInt(25);
      int bits = (places + random.nextInt(7)) * 3;
      BigInteger digits = new BigInteger(bits, random).add(BigInteger.ONE);
      values.put(field, new BigDecimal(digits, places).toPlainString());
    }
    return values;
  }

  /** Each day's snapshot, or nothing if the amount goes below zero on the way. */
  private Optional<List<JsonNode>> predict(List<ObjectNode> transactions) {
    Map<String, JsonNode> days = new TreeMap<>();
    Fraction amount = Fraction.ZERO;
    Money money = new Money(Fraction.ZERO, Fraction.ZERO);
    Money local = money;
    for (ObjectNode transaction : transactions) {
      if (!transaction.path("void").asBoolean()) {
        Fraction quantity = Fraction.of(text(transaction, "quantity"));
        money = money.after(transaction, "unitPrice", "fee", amount);
        local = local.after(transaction, "localUnitPrice", "localFee", amount);
        amount = isBuy(transaction) ? amount.plus(quantity) : amount.minus(quantity);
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

  private static boolean isBuy(JsonNode transaction) {
    return text(transaction, "side").equals("buy");
  }

  private record Money(Fraction mean, Fraction gain) {
    Money after(JsonNode transaction, String priceField, String feeField, Fraction held) {
      Fraction quantity = Fraction.of(text(transaction, "quantity"));
      Fraction price = Fraction.of(text(transaction, priceField));
      Fraction fee = Fraction.of(text(transaction, feeField));
      if (isBuy(transaction)) {
        Fraction paid = mean.times(held).plus(price.times(quantity)).plus(fee);
        return new Money(paid.over(held.plus(quantity)), gain);
      }
      return new Money(mean, gain.plus(price.minus(mean).times(quantity)).minus(fee));
    }
  }
}
