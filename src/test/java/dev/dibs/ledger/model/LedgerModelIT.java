package dev.dibs.ledger.model;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.ledger.Account;
import dev.dibs.ledger.model.Books.Position;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Makes random calls about three positions, and predicts each reply with {@link Books}. */
class LedgerModelIT {
  private final Set<String> outcomes = new HashSet<>();

  @Test
  void randomPostsTransfersAndCorrectionsAgreeWithExactFractions() {
    for (long seed = 1; seed <= Long.getLong("ledger.seeds", 6); seed++) {
      try {
        new Run(new Random(seed)).play();
      } catch (AssertionError failure) {
        throw new AssertionError("with the seed " + seed, failure);
      }
    }
    assertThat(outcomes)
        .containsExactlyInAnyOrder(
            "post",
            "backdated post",
            "transfer",
            "backdated transfer",
            "correction",
            "corrected transfer",
            "insufficient_balance",
            "wrong_state",
            "currency_mismatch");
  }

  private final class Run {
    private final Random random;
    private final List<Account> accounts = List.of(Account.fresh(), Account.fresh());
    private final List<Position> positions =
        List.of(
            new Position(accounts.get(0).name(), "X"),
            new Position(accounts.get(0).name(), "Y"),
            new Position(accounts.get(1).name(), "X"));
    private final List<String> ids = new ArrayList<>();
    private List<ObjectNode> journal = List.of();
    private Books books = new Books(journal);
    private Map<Position, String> currencies = Map.of();

    /**
     * The journal and currencies that the call being made would leave, and what is wrong with it.
     */
    private List<ObjectNode> next = List.of();

    private Map<Position, String> nextCurrencies = Map.of();
    private final Set<String> refusals = new HashSet<>();

    Run(Random random) {
      this.random = random;
    }

    void play() {
      LocalDate today = LocalDate.of(2020, 1, 1);
      for (int step = 0; step < 90; step++) {
        next = new ArrayList<>(journal);
        nextCurrencies = new HashMap<>(currencies);
        refusals.clear();
        today = today.plusDays(random.nextInt(4) / 3);
        ObjectNode when =
            step > 8 && oneIn(3)
                ? obj(
                    "date", today.minusDays(random.nextInt(8)), "backdate", true, "reason", "late")
                : obj("date", today);
        if (journal.size() > 5 && oneIn(4)) {
          correct();
        } else if (journal.size() > 3 && oneIn(3)) {
          transfer(when);
        } else {
          post(when);
        }
      }
      assertSnapshots();
      accounts.forEach(this::assertListed);
    }

    private void post(ObjectNode when) {
      Position position = pick(positions);
      ObjectNode post = position.json().setAll(when);
      post.setAll(values(pick(List.of("buy", "buy", "buy", "sell", "withdrawal", "split"))));
      if (text(post, "side").matches("sell|withdrawal")) {
        post.put("quantity", partOf(position));
      }
      if (oneIn(12)) {
        give(position, text(post.put("currency", someCurrency()), "currency"), false);
      }
      next.add(post.deepCopy().put("n", next.size()));

      boolean inBatch = oneIn(3);
      Reply reply =
          inBatch
              ? send("post-transaction-batch", obj("transactions", List.of(post)))
              : send("post-transaction", post);
      if (isAccepted(reply, when.has("backdate") ? "backdated post" : "post")) {
        JsonNode posted = inBatch ? reply.json().at("/transactions/0") : reply.json();
        ids.add(text(posted, "id"));
        assertLatest(posted.get("balance"), position);
      }
    }

    private void transfer(ObjectNode when) {
      Position from = pick(positions);
      Position to = pick(positions.stream().filter(other -> !other.equals(from)).toList());
      ObjectNode request = obj("from", from.json(), "to", to.json(), "quantity", partOf(from));
      request.setAll(when);
      String received = oneIn(2) ? text(request, "quantity") : decimal().toPlainString();
      if (!received.equals(text(request, "quantity"))) {
        request.put("received", received);
      }
      match(from, to);
      int n = next.size();
      ObjectNode both = obj("date", when.get("date"), "transfer", n);
      ObjectNode out = obj("n", n, "side", "transfer_out", "quantity", request.get("quantity"));
      ObjectNode in = obj("n", n + 1, "side", "transfer_in", "quantity", received);
      next.add(out.<ObjectNode>setAll(both).setAll(from.json()));
      next.add(in.<ObjectNode>setAll(both).setAll(to.json()));

      Reply reply = send("post-transfer", request);
      if (isAccepted(reply, when.has("backdate") ? "backdated transfer" : "transfer")) {
        JsonNode made = reply.json();
        ids.add(text(made, "id"));
        ids.add(
            Shared.database()
                .text(
                    "select counterpart_id from dibs.corrected_transaction where id = ?::bigint",
                    ids.get(n)));
        assertThat(List.of(text(made, "cost"), text(made, "localCost")))
            .isEqualTo(books.costsMoved(String.valueOf(n)));
        assertLatest(made.get("from"), from);
        assertLatest(made.get("to"), to);
      }
    }

    private void correct() {
      int n = random.nextInt(journal.size());
      ObjectNode change = obj("void", oneIn(4));
      boolean isTransfer = journal.get(n).has("transfer");
      if (isTransfer) {
        correctTransfer(journal.get(n).get("transfer").asInt(), change);
      } else {
        correctPost(n, change);
      }
      Reply reply = send("correct-transaction", change.put("id", ids.get(n)).put("reason", "r"));
      if (isAccepted(reply, isTransfer ? "corrected transfer" : "correction")) {
        assertLatest(reply.json().get("balance"), Position.of(journal.get(n)));
        assertSnapshots();
      }
    }

    private void correctPost(int n, ObjectNode change) {
      ObjectNode was = journal.get(n);
      if (!change.get("void").asBoolean()) {
        String side = text(was, "side");
        ObjectNode values =
            values(side.equals("split") ? side : pick(List.of("buy", "buy", "sell", "withdrawal")));
        boolean whole = !hasPrices(values) || !hasPrices(was);
        for (Map.Entry<String, JsonNode> value : values.properties()) {
          if (whole || value.getKey().equals("quantity") || oneIn(2)) {
            change.set(value.getKey(), value.getValue());
          }
        }
      }
      ObjectNode corrected = was.deepCopy();
      Stream.of(
              List.of("unitPrice", "total"),
              List.of("localUnitPrice", "localTotal"),
              List.of("quantity", "ratio"))
          .filter(forms -> forms.stream().anyMatch(change::has))
          .forEach(corrected::remove);
      next.set(n, corrected.<ObjectNode>setAll(change).set("voided", change.get("void")));
      if (oneIn(8)) {
        Position position = Position.of(was);
        give(
            position,
            text(change.put("currency", someCurrency()), "currency"),
            linkedTo(position).size() == 1);
      }
    }

    private void correctTransfer(int n, ObjectNode change) {
      ObjectNode out = journal.get(n).deepCopy().set("voided", change.get("void"));
      ObjectNode in = journal.get(n + 1).deepCopy().set("voided", change.get("void"));
      if (oneIn(4)) {
        change.put("currency", someCurrency());
        Stream.of(out, in).forEach(side -> give(Position.of(side), text(change, "currency"), true));
      }
      if (!change.get("void").asBoolean()) {
        change.put("quantity", oneIn(2) ? text(out, "quantity") : partOf(Position.of(out)));
        change.put("received", decimal().toPlainString());
        out.set("quantity", change.get("quantity"));
        in.set("quantity", change.get("received"));
        match(Position.of(out), Position.of(in));
      }
      next.set(n, out);
      next.set(n + 1, in);
    }

    private void match(Position from, Position to) {
      String currency = nextCurrencies.getOrDefault(from, nextCurrencies.get(to));
      if (currency != null) {
        give(from, currency, false);
        give(to, currency, false);
      }
    }

    private void give(Position position, String currency, boolean renames) {
      String name = currency.toUpperCase(Locale.ROOT);
      if (!renames && !nextCurrencies.getOrDefault(position, name).equals(name)) {
        refusals.add("currency_mismatch");
      }
      linkedTo(position).forEach(linked -> nextCurrencies.put(linked, name));
    }

    private Set<Position> linkedTo(Position position) {
      Set<Position> linked = new HashSet<>(Set.of(position));
      for (int round = 0; round < positions.size(); round++) {
        for (int n = 0; n < journal.size(); n++) {
          if (text(journal.get(n), "side").equals("transfer_out")
              && !journal.get(n).path("voided").asBoolean()) {
            List<Position> ends =
                List.of(Position.of(journal.get(n)), Position.of(journal.get(n + 1)));
            if (ends.stream().anyMatch(linked::contains)) {
              linked.addAll(ends);
            }
          }
        }
      }
      return linked;
    }

    private boolean isAccepted(Reply reply, String outcome) {
      Books predicted = new Books(next);
      if (predicted.isOverdrawn()) {
        refusals.add("insufficient_balance");
      }
      if (predicted.movesASplitOf(books)) {
        refusals.add("wrong_state");
      }
      if (!refusals.isEmpty()) {
        assertThat(reply.status()).as("%s, where %s was due", reply, refusals).isEqualTo(409);
        assertThat(reply.code()).as("%s", reply).isIn(refusals);
        outcomes.add(reply.code());
        return false;
      }
      reply.ok();
      outcomes.add(outcome);
      journal = next;
      books = predicted;
      currencies = nextCurrencies;
      return true;
    }

    private List<JsonNode> snapshots(Position position) {
      return books.snapshots(position).stream()
          .<JsonNode>map(
              day ->
                  day.deepCopy().put("currency", currencies.get(position)).putNull("localCurrency"))
          .toList();
    }

    private void assertLatest(JsonNode balance, Position position) {
      List<JsonNode> days = snapshots(position);
      assertThat(balance).isEqualTo(days.get(days.size() - 1));
    }

    private void assertSnapshots() {
      for (Position position : positions) {
        assertThat(new Account(Shared.a(), position.account()).snapshots(position.token()))
            .isEqualTo(snapshots(position));
      }
    }

    private void assertListed(Account account) {
      assertThat(account.mismatches()).isEmpty();
      assertThat(account.transactions())
          .map(listed -> text(listed, "id"))
          .isEqualTo(
              journal.stream()
                  .filter(entry -> text(entry, "account").equals(account.name()))
                  .sorted(Comparator.comparing(entry -> text(entry, "date")))
                  .map(entry -> ids.get(entry.get("n").asInt()))
                  .toList());
    }

    private ObjectNode values(String side) {
      ObjectNode values = obj("side", side);
      if (side.equals("split") && !oneIn(3)) {
        return values.put("ratio", pick(List.of("10:1", "1:3", "3:2", "1.05:1", "2:7")));
      }
      BigDecimal quantity = side.equals("split") && oneIn(2) ? decimal().negate() : decimal();
      values.put("quantity", quantity.toPlainString());
      if (hasPrices(values)) {
        Stream.of(
                oneIn(2) ? "unitPrice" : "total",
                oneIn(2) ? "localUnitPrice" : "localTotal",
                "fee",
                "localFee")
            .forEach(field -> values.put(field, decimal().toPlainString()));
      }
      return values;
    }

    /** Mostly a quantity that the position holds now, and sometimes all of it. */
    private String partOf(Position position) {
      Fraction part = books.amount(position).over(Fraction.of(pick(List.of("1", "3", "7", "90"))));
      return oneIn(8) || part.rounded(24).equals("0")
          ? decimal().toPlainString()
          : part.rounded(24);
    }

    private BigDecimal decimal() {
      int places = random.nextInt(25);
      BigInteger digits = new BigInteger((places + random.nextInt(7)) * 3, random);
      return new BigDecimal(digits.add(BigInteger.ONE), places);
    }

    private String someCurrency() {
      return pick(List.of("USD", "usd", "Usd", "JPY"));
    }

    private Reply send(String function, ObjectNode request) {
      return Shared.instance(random.nextInt(2)).send(function, request);
    }

    private <T> T pick(List<T> choices) {
      return choices.get(random.nextInt(choices.size()));
    }

    private boolean oneIn(int n) {
      return random.nextInt(n) == 0;
    }
  }

  private static boolean hasPrices(JsonNode transaction) {
    return text(transaction, "side").matches("buy|sell");
  }
}
