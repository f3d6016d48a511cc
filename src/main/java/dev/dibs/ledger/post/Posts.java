package dev.dibs.ledger.post;

import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.Wire;
import dev.dibs.db.Sql;
import dev.dibs.ledger.Decimals;
import io.vertx.sqlclient.Tuple;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Posts as the ten parallel arrays that dibs.post_transactions takes. */
public record Posts(List<Post> items, Caller caller) {
  /** Adds the arrays to a call's arguments. The five of decimals are arrays of text. */
  public Tuple addTo(Tuple arguments) {
    List<Integer> indexes = IntStream.range(0, items.size()).boxed().toList();
    return arguments
        .addValue(texts(Post::account))
        .addValue(texts(Post::token))
        .addValue(texts(post -> Wire.nameOf(post.side())))
        .addValue(texts(post -> Decimals.text(post.quantity())))
        .addValue(texts(post -> Decimals.text(post.unitPrice())))
        .addValue(texts(post -> Decimals.text(post.localUnitPrice())))
        .addValue(texts(post -> Decimals.text(post.fee())))
        .addValue(texts(post -> Decimals.text(post.localFee())))
        .addValue(Sql.column(items, LocalDate[]::new, Post::date))
        .addValue(Sql.column(indexes, String[]::new, i -> items.get(i).storedKey(caller, i)));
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
