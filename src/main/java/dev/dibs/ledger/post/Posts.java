package dev.dibs.ledger.post;

import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Wire;
import dev.dibs.db.Sql;
import dev.dibs.ledger.Decimals;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Posts as the parallel arrays that dibs.post_many takes. Backdating is for admins. */
public record Posts(List<Post> items, Caller caller) {
  public Posts {
    if (items.stream().anyMatch(post -> post.reason() != null)) {
      caller.require(Scope.ADMIN);
    }
  }

  /** The arrays by name. */
  public Map<String, @Nullable Object> columns() {
    List<Integer> indexes = IntStream.range(0, items.size()).boxed().toList();
    Map<String, @Nullable Object> columns = new HashMap<>();
    columns.put("accounts", texts(Post::account));
    columns.put("tokens", texts(Post::token));
    columns.put("sides", texts(post -> Wire.nameOf(post.side())));
    columns.put("quantities", texts(post -> Decimals.text(post.quantity())));
    columns.put("unit_prices", texts(post -> Decimals.text(post.prices().unitPrice())));
    columns.put("local_unit_prices", texts(post -> Decimals.text(post.prices().localUnitPrice())));
    columns.put("fees", texts(post -> Decimals.text(post.prices().fee())));
    columns.put("local_fees", texts(post -> Decimals.text(post.prices().localFee())));
    columns.put("dates", texts(post -> Objects.toString(post.date(), null)));
    columns.put("keys", Sql.column(indexes, String[]::new, i -> items.get(i).storedKey(caller, i)));
    columns.put("totals", texts(post -> Decimals.text(post.prices().total())));
    columns.put("local_totals", texts(post -> Decimals.text(post.prices().localTotal())));
    columns.put("reasons", texts(Post::reason));
    columns.put("currencies", texts(post -> post.details().currency()));
    columns.put("local_currencies", texts(post -> post.details().localCurrency()));
    columns.put("ratios", texts(post -> post.details().ratio()));
    columns.put("memos", texts(post -> post.details().memo()));
    return columns;
  }

  /** Names the lock that these posts may have to wait for, if they are all to one position. */
  public @Nullable String contention() {
    List<String> locks = items.stream().map(Post::contention).distinct().limit(2).toList();
    return locks.size() == 1 ? locks.get(0) : null;
  }

  private @Nullable String @Nullable [] texts(Function<Post, @Nullable String> field) {
    return Sql.column(items, String[]::new, field);
  }
}
